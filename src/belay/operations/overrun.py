"""End a loop whose time or money runs out in mid-turn."""

import time

from belay.engines.context import Context
from belay.model.decide import out_of_time_or_money
from belay.model.evidence import Evidence, Moment, Ruling
from belay.model.loop import Loop
from belay.operations import cost
from belay.store import loops, transitions

_LATE_CALLS = 5


def overrun(context: Context, loop: Loop) -> Ruling | None:
    """Return a ruling if a bound is used up. It halts this tool call, unless its verdict has no event yet.

    An agent cannot get round the bound by pausing the loop, nor by being woken up after the end.
    """
    store, session_id, now = context.store, context.caller.session_id, time.time()
    if loop.bounds.max_cost is not None and session_id:
        cost.catch_up(store, session_id, loop)
        loop = loops.get(store, loop.id) or loop
    if not _ruling(loop, now):  # the usual case needs no write lock
        return None
    with store.transaction():
        latest = loops.get(store, loop.id) or loop
        ruling = _ruling(latest, now)
        if ruling and _may_finish(latest):
            loops.save(store, latest._replace(counts=latest.counts._replace(late_calls=latest.counts.late_calls + 1)))
            return ruling._replace(verdict=ruling.verdict._replace(event=None))
        if ruling and latest.allows("exhaust", "belay"):
            transitions.apply(store, latest, "exhaust", "belay", cause=ruling.verdict.cause, session_id=session_id)
    return ruling


def _may_finish(loop: Loop) -> bool:
    """A metric ends on its best tree, which takes a stop. So its agent is first asked to stop."""
    return loop.spec.metric is not None and loop.state == "active" and loop.counts.late_calls < _LATE_CALLS


def _ruling(loop: Loop, now: float) -> Ruling | None:
    is_bound = loop.allows("exhaust", "belay") or loop.cause in ("time", "cost")
    verdict = out_of_time_or_money(loop, now=now) if is_bound else None
    return Ruling(verdict, loop, Evidence(), Moment(now)) if verdict else None
