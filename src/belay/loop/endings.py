"""The gate outlives the hold: after an ending it stays on in each session until the user types there."""

from belay.base.text import one_line, plural
from belay.budget import cost
from belay.loop.decide import out_of_time_or_money
from belay.loop.evidence import Evidence
from belay.model.loop import ENDINGS, Loop
from belay.store import log, loops, requests, sessions
from belay.store.database import Store

_NAMED_REQUESTS = 5


def save(store: Store, loop: Loop, session_id: str) -> None:
    """Save a loop that may just have ended in this session."""
    loops.save(store, loop)
    if loop.state in ENDINGS:
        others = [] if loop.session_id else sessions.under(store, loop.cwd)
        for covered in {session_id, *(session.id for session in others)}:
            sessions.update(store, covered, gated_by=loop.id, ended=False)


def lift_gate(store: Store, loop_id: str) -> None:
    for session in sessions.gated_by(store, loop_id):
        sessions.update(store, session.id, gated_by=None)


def overrun(store: Store, loop: Loop, session_id: str, *, now: float) -> str | None:
    """End a loop whose time or money ran out in mid-turn, and return what to tell the user.

    An agent cannot get round the bound by pausing the loop, nor by being woken up after the end.
    """
    if loop.max_cost is not None:
        cost.catch_up(store, session_id, loop)
        loop = loops.get(store, loop.id) or loop
    running = loop.state == "active" or loop.cause in ("agent", "time", "cost")
    if not (running and out_of_time_or_money(loop, Evidence(), now=now)):
        return None
    with store.transaction():
        latest = loops.get(store, loop.id) or loop
        verdict = out_of_time_or_money(latest, Evidence(), now=now)
        if verdict is None or latest.state != loop.state:
            return verdict.note if verdict and latest.state == "exhausted" else None
        if latest.state != "exhausted":
            save(store, latest.enter("exhausted", now=now, cause=verdict.cause), session_id)
    log.record(store, "loop", "halt", verdict.note.removeprefix("belay: "), session_id=session_id, loop_id=loop.id)
    return verdict.note + still_waiting(store, loop)


def still_waiting(store: Store, loop: Loop) -> str:
    """The lines that a loop's last message ends with, if any request waits for the user."""
    waiting = requests.waiting(store, loop.id)
    if not waiting:
        return ""
    lines = [f"  {request.id}  {one_line(request.action, 100)}" for request in waiting[-_NAMED_REQUESTS:]]
    return "\n".join(["", f"{plural(len(waiting), 'action')} not run, waiting for you (/belay-approve):", *lines])
