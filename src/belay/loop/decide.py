"""The Stop decision. The hook, `status` and the MCP server all call it, so they agree."""

from typing import NamedTuple

from belay.base.config import Config
from belay.loop import holds, notices
from belay.loop.evidence import Evidence, Moment
from belay.model.loop import Loop, State

STALLED_AT = 5


class Verdict(NamedTuple):
    kind: str
    note: str = ""  # for the user
    reason: str = ""  # for the agent; a verdict with a reason is a hold
    state: State | None = None  # what an embedded loop becomes
    cause: str = ""

    @property
    def hold(self) -> bool:
        return bool(self.reason)


def decide_stop(loop: Loop, evidence: Evidence, moment: Moment, config: Config) -> Verdict:
    """The first row that applies decides. Passing checks come before every bound."""
    return (
        free_pass(loop, moment)
        or _goal_is_closed(loop, evidence)
        or _checks_pass(loop, evidence, moment, config)
        or out_of_time_or_money(loop, evidence, now=moment.now)
        or _budget_floor(loop, moment, config)
        or _goal_is_unclear(loop, evidence, moment, config)
        or _out_of_holds(loop, evidence)
        or _stalled(loop, evidence)
        or Verdict("block", notices.held(loop, evidence), holds.failing(loop, evidence, moment, config))
    )


def free_pass(loop: Loop, moment: Moment) -> Verdict | None:
    """The stops that need no evidence, so no check runs and no hold is spent."""
    if loop.state == "paused":
        return Verdict("loop-paused", notices.paused(loop))
    if loop.state != "active":
        return Verdict(loop.state)
    if moment.plan_mode:
        return Verdict("plan-mode")
    return Verdict("subagent-running") if moment.subagent_running else None


def out_of_time_or_money(loop: Loop, evidence: Evidence, *, now: float) -> Verdict | None:
    if loop.max_time_s is not None and now - loop.clock_from >= loop.max_time_s:
        return Verdict("time-exhausted", notices.exhausted(loop, evidence, "time"), state="exhausted", cause="time")
    if loop.max_cost is not None and loop.spent >= loop.max_cost:
        return Verdict("cost-exhausted", notices.exhausted(loop, evidence, "cost"), state="exhausted", cause="cost")
    return None


def _goal_is_closed(loop: Loop, evidence: Evidence) -> Verdict | None:
    if loop.engine != "keyoku":
        return None
    if not (goal := evidence.goal):
        return Verdict("goals-unreadable", notices.goals_unreadable())
    if goal.status == "converged":
        return Verdict("converged", notices.about(loop, "converged, so there is nothing to hold."))
    if goal.status != "active":
        return Verdict(f"goal-{goal.status}")
    if goal.autonomy != "autonomous":
        return Verdict("not-autonomous")
    if goal.max_iterations is not None and (goal.used_iterations or 0) >= goal.max_iterations:
        return Verdict("iterations-exhausted", notices.out_of_iterations(loop, goal.max_iterations))
    return None


def _checks_pass(loop: Loop, evidence: Evidence, moment: Moment, config: Config) -> Verdict | None:
    passed = {result.id for result in evidence.results or () if result.passed}
    if loop.engine != "embedded" or not passed or passed != {check.id for check in loop.checks}:
        return None
    if not evidence.weakened:
        return Verdict("converged", notices.converged(loop), state="converged")
    named = {(change.path, change.what) for change in loop.weakened}
    is_news = any((change.path, change.what) not in named for change in evidence.weakened)
    bound = (
        out_of_time_or_money(loop, evidence, now=moment.now)
        or _budget_floor(loop, moment, config)
        or _out_of_holds(loop, evidence)
    )
    if is_news and not bound:
        return Verdict("weakened", notices.held_for_weakening(loop, evidence), holds.weakened(loop, evidence))
    return Verdict("needs-review", notices.needs_review(loop, evidence), state="needs-review")


def _budget_floor(loop: Loop, moment: Moment, config: Config) -> Verdict | None:
    if not moment.budget.is_below(config.budget_floor_pct):
        return None
    return Verdict("budget-floor", notices.budget_floor(loop, moment.budget), state="paused", cause="budget")


def _goal_is_unclear(loop: Loop, evidence: Evidence, moment: Moment, config: Config) -> Verdict | None:
    """keyoku's evidence is whatever was last assessed. One hold asks for a fresh look; after that belay lets go."""
    if loop.engine != "keyoku":
        return None
    age_s = None if evidence.assessed_at is None else moment.now - evidence.assessed_at
    stale = age_s is None or age_s > config.stale_assess_min * 60
    if not stale and evidence.results is not None:
        return None if evidence.failing else Verdict("nothing-unmet")
    if evidence.stale_spent:
        return Verdict("stale-spent" if stale else "unmet-unknown-spent", notices.never_assessed(loop))
    note = notices.about(loop, "has no fresh assessment, so Claude is asked for one.")
    return Verdict("stale-block" if stale else "unmet-unknown", note, holds.assess_first(loop, age_s, stale=stale))


def _out_of_holds(loop: Loop, evidence: Evidence) -> Verdict | None:
    if loop.holds < loop.max_holds:
        return None
    note = notices.exhausted(loop, evidence, "holds")
    return Verdict("continuations-exhausted", note, state="exhausted", cause="holds")


def _stalled(loop: Loop, evidence: Evidence) -> Verdict | None:
    if evidence.streak < STALLED_AT:
        return None
    return Verdict("stalled", notices.stalled(loop, evidence), state="stalled")
