"""The one line that tells the user what belay did at a stop, why, and what to do next."""

from collections.abc import Sequence

from belay.base.masking import safe
from belay.base.text import duration, one_line, plural
from belay.keyoku.files import goals_path
from belay.model.evidence import Ruling
from belay.model.loop import Loop
from belay.model.records import Request
from belay.views.parts import about, some

_NAMED_REQUESTS = 5


def held(ruling: Ruling) -> str:
    loop, evidence = ruling.loop, ruling.evidence
    results = evidence.results or ()
    failing = sum(result.outcome != "not-run" for result in evidence.failing)
    count = f", {failing} of {len(results)} checks failing" if len(results) > 1 else ""
    return f"belay: hold {loop.counts.holds + 1} of {loop.bounds.max_holds}{count}: {failures(ruling)}."


def converged(ruling: Ruling) -> str:
    loop = ruling.loop
    if ruling.evidence.goal:
        return about(loop, "converged, so there is nothing to hold.")
    checks = "its check passes" if len(loop.checks) == 1 else f"all {len(loop.checks)} checks pass"
    return about(loop, f"converged after {plural(loop.totals.holds, 'hold')}: {checks}. /belay-report has the record.")


def exhausted(ruling: Ruling) -> str:
    loop = ruling.loop
    if ruling.verdict.cause == "holds":
        used = f"all {plural(loop.bounds.max_holds, 'hold')}"
    elif ruling.verdict.cause == "time":
        used = f"its time ({duration(loop.bounds.max_time_s or 0)})"
    else:
        used = f"its cost limit (${loop.counts.spent:.2f} of ${loop.bounds.max_cost or 0:.2f})"
    if not ruling.evidence.failing:
        advice = "/belay-assess runs the checks, and /belay-resume gives it more."
        return about(loop, f"is exhausted, and its latest work is unchecked: it used {used}. {advice}")
    return about(loop, f"is exhausted, not done: it used {used}, and {failures(ruling)}. /belay-resume gives it more.")


def stalled(ruling: Ruling) -> str:
    if ruling.loop.wait and ruling.moment.background.description:
        how = f"and nothing changed in {plural(ruling.loop.wait.fruitless + 1, 'check-in')} on background work"
    else:
        how = f"{ruling.evidence.streak} times with no file changed"
    return about(
        ruling.loop,
        f"stalled, not done: {failures(ruling)}, {how}. "
        "See /belay-report, then type /belay-resume with a hint for Claude.",
    )


def paused(ruling: Ruling) -> str:
    loop = ruling.loop
    if loop.cause == "question":
        return about(loop, f"is paused, and Claude asks: {one_line(loop.note, 400)}\nYour answer resumes it.")
    who = {"agent": " by Claude", "budget": " for lack of quota"}.get(loop.cause, "")
    note = f" ({one_line(loop.note, 200)})" if loop.note else ""
    return about(loop, f"is paused{who}{note}. The gate stays on; /belay-resume continues.")


def budget_floor(ruling: Ruling) -> str:
    quota = ruling.moment.budget.summary_with_reset()
    return about(ruling.loop, f"is not done, but the budget is at its floor ({quota}). /belay-resume after the reset.")


def out_of_iterations(ruling: Ruling) -> str:
    goal = ruling.evidence.goal
    limit = goal.max_iterations if goal else 0
    return about(ruling.loop, f"is not done, but has used keyoku's {limit:g} iterations. Raise maxIterations to go on.")


def asked_to_assess(ruling: Ruling) -> str:
    return about(ruling.loop, "has no fresh assessment, so Claude is asked for one.")


def never_assessed(ruling: Ruling) -> str:
    return about(ruling.loop, "still has no fresh assessment, so belay lets go. Ask Claude to run goal_assess.")


def goals_unreadable(ruling: Ruling) -> str:
    return f"belay: cannot read {goals_path()}, so Claude may stop. The gate stays on until you repair the file."


def gate_lifted(loop: Loop) -> str:
    """Say that typing has turned an ended loop's gate off."""
    if not loop.unfinished:
        return about(loop, "is over, so its gate is now off.")
    advice = "To give Claude a hint with both on, type /belay-resume HINT."
    return about(loop, f"is {loop.state}, so from now on there is no gate and nothing is checked. {advice}")


def still_waiting(requests: Sequence[Request]) -> str:
    """Return the lines that a loop's last message ends with, if any request waits for the user."""
    if not requests:
        return ""
    listed = [f"  {request.id}  {one_line(request.action, 100)}" for request in requests[-_NAMED_REQUESTS:]]
    return "\n".join(["", f"{plural(len(requests), 'action')} not run, waiting for you (/belay-approve):", *listed])


def failures(ruling: Ruling) -> str:
    return some(
        [
            f"`{safe(result.description or result.id, 60)}` {result.detail or 'is unmet'}"
            for result in ruling.evidence.failing
        ]
    )
