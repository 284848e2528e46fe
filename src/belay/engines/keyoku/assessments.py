"""keyoku's evidence is whatever was last assessed. One hold asks for a fresh look; after that belay lets go."""

import time

from belay.engines import retries
from belay.engines.context import Context
from belay.engines.keyoku import goals
from belay.engines.protocol import Stop
from belay.keyoku import files as keyoku
from belay.model.decide import decide_stop
from belay.model.evidence import Evidence, Ruling
from belay.model.goal import Goal
from belay.model.loop import Loop
from belay.model.result import Outcome, Result
from belay.model.verdict import Closure, Unclear
from belay.store import sessions

_OBSERVATION_LAG_S = 5
_CLOSURES: dict[str, Closure] = {"converged": "converged", "blocked": "goal-blocked", "abandoned": "goal-abandoned"}


def rule_on(context: Context, loop: Loop, stop: Stop) -> Ruling:
    store, moment = context.store, stop.moment(loop)
    with store.transaction():
        if earlier := retries.earlier_ruling(store, stop):
            return earlier
        loop = goals.with_counts(context, loop, sessions.get(store, stop.session_id))
        evidence = last_evidence(context, loop)
        verdict = decide_stop(loop, evidence, moment, context.config)
        if verdict.sends_back:
            holds = loop.counts.holds + verdict.spends_a_hold
            nudged = evidence.nudged or not verdict.spends_a_hold
            sessions.update(store, stop.session_id, goal_id=loop.id, goal_holds=holds, stale_spent=nudged)
        return retries.remember(store, stop, Ruling(verdict, loop, evidence, moment))


def last_evidence(context: Context, loop: Loop) -> Evidence:
    _, nudged = sessions.get(context.store, context.caller.session_id or "").counts_for(loop.id)
    try:
        goal = goals.read_goal(context.store, loop.id)
    except keyoku.UnreadableGoals:
        goal = None
    if goal is None:
        return Evidence(goal=Goal(loop.id, loop.slug), closure="goals-unreadable", nudged=nudged)
    seen = keyoku.last_observation(goal.id)
    assessed_at = max(keyoku.epoch(goal.last_assessed_at) or 0, seen.at if seen else 0)
    evidence = Evidence(goal=goal, closure=_closure(goal), assessed_at=assessed_at or None, nudged=nudged)
    if seen and assessed_at - seen.at <= _OBSERVATION_LAG_S:
        evidence = evidence._replace(results=_results(goal, seen.unmet))
    is_stale = not assessed_at or time.time() - assessed_at > context.config.stale_assess_min * 60
    return evidence._replace(unclear=_unclear(evidence, is_stale=is_stale))


def _closure(goal: Goal) -> Closure | None:
    if goal.status != "active":
        return _CLOSURES.get(goal.status, "goal-closed")
    if not goal.runs_by_itself:
        return "not-autonomous"
    if goal.max_iterations is not None and (goal.used_iterations or 0) >= goal.max_iterations:
        return "iterations-exhausted"
    return None


def _unclear(evidence: Evidence, *, is_stale: bool) -> Unclear | None:
    if is_stale:
        return "stale-spent" if evidence.nudged else "stale-block"
    if evidence.results is None:
        return "unmet-unknown-spent" if evidence.nudged else "unmet-unknown"
    return None if evidence.failing else "nothing-unmet"


def _results(goal: Goal, unmet: list[str]) -> tuple[Result, ...]:
    criteria = dict.fromkeys(unmet, "") | dict(goal.criteria)
    return tuple(_observed(name, description, passed=name not in unmet) for name, description in criteria.items())


def _observed(name: str, description: str, *, passed: bool) -> Result:
    outcome: Outcome = "passed" if passed else "failed"
    return Result(name, description, passed, outcome, detail="", excerpt="", log=None, duration_s=0, signature="")
