"""The one line that tells the user what belay did at a stop, why, and what to do next."""

from collections.abc import Sequence

from belay.base.text import duration, one_line, plural
from belay.keyoku.files import goals_path
from belay.loop.evidence import Evidence
from belay.model.budget import Budget
from belay.model.loop import Loop
from belay.model.result import Result
from belay.model.weakening import Weakening

ALREADY_PASSING = "already passed when the loop was armed, so they cannot tell when this work is done"


def about(loop: Loop, news: str) -> str:
    return f"belay: {one_line(loop.slug, 64)} {news}"


def held(loop: Loop, evidence: Evidence) -> str:
    total = len(evidence.results or ())
    passing = f", {total - len(evidence.failing)} of {total} checks pass" if total > 1 else ""
    return f"belay: hold {loop.holds + 1} of {loop.max_holds}{passing}: {_failures(evidence.failing)}."


def held_for_weakening(loop: Loop, evidence: Evidence) -> str:
    return f"belay: hold {loop.holds + 1} of {loop.max_holds}, the checks were weakened: {changes(evidence.weakened)}."


def converged(loop: Loop) -> str:
    checks = "its check passes" if len(loop.checks) == 1 else f"all {len(loop.checks)} checks pass"
    doubt = f" But the checks {ALREADY_PASSING}: review it yourself." if loop.passed_at_arming else ""
    return about(loop, f"converged after {plural(loop.holds, 'hold')}: {checks}.{doubt} /belay-report has the record.")


def needs_review(loop: Loop, evidence: Evidence) -> str:
    return about(
        loop,
        f"ended as needs-review: the checks pass, but were weakened ({changes(evidence.weakened)}). "
        "/belay-report shows the diff; /belay-approve accepts it, /belay-resume sends Claude back.",
    )


def exhausted(loop: Loop, evidence: Evidence, bound: str) -> str:
    used = {
        "holds": f"all {plural(loop.max_holds, 'hold')}",
        "time": f"its time ({duration(loop.max_time_s or 0)})",
        "cost": f"its cost limit (${loop.spent:.2f} of ${loop.max_cost or 0:.2f})",
    }[bound]
    if not evidence.failing:
        advice = "/belay-assess runs the checks, and /belay-resume gives it more."
        return about(loop, f"is exhausted, and its latest work is unchecked: it used {used}. {advice}")
    left = _failures(evidence.failing)
    return about(loop, f"is exhausted, not done: it used {used}, and {left}. /belay-resume gives it more.")


def stalled(loop: Loop, evidence: Evidence) -> str:
    return about(
        loop,
        f"stalled, not done: {_failures(evidence.failing)}, {evidence.streak} times with no file changed. "
        "See /belay-report, give Claude a hint, then /belay-resume.",
    )


def paused(loop: Loop) -> str:
    who = {"agent": " by Claude", "budget": " for lack of quota"}.get(loop.cause, "")
    note = f" ({one_line(loop.note, 200)})" if loop.note else ""
    return about(loop, f"is paused{who}{note}. The gate stays on; /belay-resume continues.")


def quota(budget: Budget) -> str:
    return f"{budget.summary()}, resets {budget.reset_clock()}"


def budget_floor(loop: Loop, budget: Budget) -> str:
    return about(loop, f"is not done, but the budget is at its floor ({quota(budget)}). /belay-resume after the reset.")


def out_of_iterations(loop: Loop, limit: float) -> str:
    return about(loop, f"is not done, but has used keyoku's {limit:g} iterations. Raise maxIterations to go on.")


def never_assessed(loop: Loop) -> str:
    return about(loop, "still has no fresh assessment, so belay lets go. Ask Claude to run goal_assess.")


def goals_unreadable() -> str:
    return f"belay: cannot read {goals_path()}, so Claude may stop. The gate stays on until you repair the file."


def _failures(failing: Sequence[Result]) -> str:
    return _some(
        [f"`{one_line(result.description or result.id, 60)}` {result.detail or 'is unmet'}" for result in failing]
    )


def changes(weakened: Sequence[Weakening]) -> str:
    return _some([change.line() for change in weakened])


def _some(items: Sequence[str], shown: int = 2) -> str:
    more = f" and {len(items) - shown} more" if len(items) > shown else ""
    return "; ".join(one_line(item, 160) for item in items[:shown]) + more
