"""The agent tries to stop."""

import time
from collections.abc import Callable
from typing import NamedTuple

from belay.engines import retries
from belay.engines.context import Context
from belay.engines.protocol import Stop
from belay.engines.registry import engine_of
from belay.model import waits
from belay.model.decide import free_pass
from belay.model.evidence import Background, Evidence, Moment, Ruling
from belay.model.loop import Loop
from belay.operations import cost
from belay.operations.budget import read_budget
from belay.project.worktrees import other_worktree
from belay.store import log, loops, requests, transitions

_PLAN_QUESTION = "Claude is in plan mode, which only you can end. Is its plan approved?"


class StopEvent(NamedTuple):
    """What the host says of a stop."""

    session_id: str
    attempt: str
    closing_words: str = ""
    plan_mode: bool = False
    background: Background = Background()
    can_wake: Callable[[], bool] = lambda: False  # may take a moment, so it is asked only when a wait is in question


def at_stop(context: Context, loop: Loop, event: StopEvent) -> Ruling:
    stop = Stop(event.session_id, event.attempt, lambda loop: _moment(context, loop, event), event.closing_words)
    if earlier := retries.earlier_ruling(context.store, stop):
        return _with_wait(context, earlier)
    moment = _circumstances(context, loop, event)
    if verdict := free_pass(loop, moment):
        return _with_wait(context, _pass_freely(context, Ruling(verdict, loop, Evidence(), moment)))
    return _with_wait(context, engine_of(loop).stop(context, loop, stop))


def log_ruling(context: Context, ruling: Ruling, event: StopEvent, *, notice: str) -> None:
    """Add a stop to the decision log, in the words that the user was told."""
    log.record(
        context.store,
        "loop",
        "hold" if ruling.verdict.sends_back else "release",
        notice.removeprefix("belay: ") or ruling.verdict.kind,
        session_id=event.session_id,
        loop_id=ruling.loop.id,
        excerpt=next((result.excerpt for result in ruling.evidence.failing), ""),
        call_id=event.attempt,
    )


def _pass_freely(context: Context, ruling: Ruling) -> Ruling:
    verdict = ruling.verdict
    if verdict.event:
        note = _PLAN_QUESTION if verdict.kind == "plan-mode" else ruling.moment.background.description
        with context.store.transaction():
            loop = loops.get(context.store, ruling.loop.id)
            if loop and loop.state == "active":
                transitions.apply(context.store, loop, verdict.event, "belay", cause=verdict.cause, note=note)
    return ruling


def _with_wait(context: Context, ruling: Ruling) -> Ruling:
    """Record how long the loop waits after this stop, or that it no longer does."""
    wait = waits.after_stop(ruling)
    if wait is None and ruling.loop.wait is None:
        return ruling
    with context.store.transaction():
        loop = loops.get(context.store, ruling.loop.id)
        if loop and wait and loop.state == "waiting":
            # The stops of a wait are no attempts, so the next one that changes nothing is only the second.
            note = loop.note or ruling.moment.background.description
            loop = loop._replace(wait=wait, note=note, counts=loop.counts._replace(streak=1))
            return ruling._replace(loop=loops.save(context.store, loop))
        if loop and loop.state == "active":
            loops.save(context.store, loop._replace(wait=None))
    return ruling


def _circumstances(context: Context, loop: Loop, event: StopEvent) -> Moment:
    caller, now = context.caller, time.time()
    budget = read_budget(context.store, context.config, caller.session_id, now=now)
    may_wait = event.background.description or budget.is_below(context.config.budget_floor_pct)
    return Moment(
        now,
        budget,
        attended=caller.attends(loop),
        plan_mode=event.plan_mode,
        background=event.background,
        can_wake=bool(may_wait) and engine_of(loop).runs_checks and event.can_wake(),
    )


def _moment(context: Context, loop: Loop, event: StopEvent) -> Moment:
    store, caller = context.store, context.caller
    if loop.bounds.max_cost is not None and caller.session_id:
        cost.catch_up(store, caller.session_id, loop)
    moment = _circumstances(context, loop, event)
    return moment._replace(
        other_worktree=other_worktree(loop.place.root, caller.cwd) if loop.checks else None,
        approved=tuple(request.action for request in requests.approved(store, loop.id, now=moment.now)),
    )
