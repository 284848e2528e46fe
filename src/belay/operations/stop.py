"""The agent tries to stop."""

import time
from pathlib import Path
from typing import NamedTuple

from belay.engines import retries
from belay.engines.context import Context
from belay.engines.protocol import Stop
from belay.engines.registry import engine_of
from belay.model.decide import free_pass
from belay.model.evidence import Evidence, Moment, Ruling
from belay.model.loop import Loop
from belay.operations import cost
from belay.operations.budget import read_budget
from belay.protect.tree import other_worktree
from belay.store import log, requests


class StopEvent(NamedTuple):
    """What the host says of a stop."""

    session_id: str
    attempt: str
    closing_words: str = ""
    plan_mode: bool = False
    subagent_running: bool = False


def at_stop(context: Context, loop: Loop, event: StopEvent) -> Ruling:
    stop = Stop(event.session_id, event.attempt, lambda loop: _moment(context, loop), event.closing_words)
    if earlier := retries.earlier_ruling(context.store, stop):
        return earlier
    moment = Moment(
        time.time(),
        attended=context.caller.attends(loop),
        plan_mode=event.plan_mode,
        subagent_running=event.subagent_running,
    )
    if verdict := free_pass(loop, moment):
        return Ruling(verdict, loop, Evidence(), moment)
    return engine_of(loop).stop(context, loop, stop)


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


def _moment(context: Context, loop: Loop) -> Moment:
    store, caller, now = context.store, context.caller, time.time()
    if loop.bounds.max_cost is not None and caller.session_id:
        cost.catch_up(store, caller.session_id, loop)
    elsewhere = other_worktree(Path(loop.cwd), Path(caller.cwd)) if loop.checks else None
    return Moment(
        now,
        read_budget(store, context.config, caller.session_id, now=now),
        attended=caller.attends(loop),
        other_worktree=str(elsewhere) if elsewhere else None,
        approved=tuple(request.action for request in requests.approved(store, loop.id, now=now)),
    )
