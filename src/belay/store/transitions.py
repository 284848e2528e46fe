"""Change a loop's state, with all that follows from it: the markers, the journal and the gate that lingers."""

import time

from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.model.loop import Loop
from belay.model.records import Happening
from belay.model.states import ENDINGS, Cause, Event, Role
from belay.store import journal, loops, sessions, steps
from belay.store.connection import Store


def apply(
    store: Store,
    loop: Loop,
    event: Event,
    role: Role,
    *,
    cause: Cause = "",
    note: str = "",
    session_id: str | None = None,
) -> Loop:
    """Store *loop* as *event* leaves it, or raise a BelayError if the table does not allow that.

    Read *loop* in the same transaction. *session_id* is where it happened, if that is known.
    """
    changed = loop.after(event, role, now=time.time(), cause=cause, note=note)
    if changed is None:
        raise BelayError(_refusal(loop, event, role))
    with store.transaction():
        loops.overwrite(store, changed)
        if step := changed.progress.step:
            steps.save(store, loop.id, step._replace(status="active" if changed.is_live else changed.state))
        journal.add(store, loop.id, Happening(changed.changed_at, event, role, changed.state, cause, note))
        if event == "disarm" or (changed.is_live and not loop.is_live):
            _lift_gate(store, loop.id)
        if changed.state in ENDINGS and role == "belay":
            _keep_gate(store, changed, session_id)
    return changed


def _lift_gate(store: Store, loop_id: str) -> None:
    for session in sessions.gated_by(store, loop_id):
        sessions.update(store, session.id, gated_by=None)


def _keep_gate(store: Store, loop: Loop, session_id: str | None) -> None:
    """The gate outlives the hold: after an ending it stays on in each session until the user types there."""
    covered = {loop.session_id} if loop.session_id else {session.id for session in sessions.under(store, loop.cwd)}
    for gated in covered | {session_id or loop.session_id}:
        if gated:
            sessions.update(store, gated, gated_by=loop.id, ended=False)


def _refusal(loop: Loop, event: Event, role: Role) -> str:
    slug = one_line(loop.slug, 64)
    if role == "stranger" and loop.allows(event, "agent"):
        return f"{slug} belongs to another session. Ask the user to type /belay-{event} {slug}."
    if not loop.unfinished:
        return f"{slug} is {loop.state}, so there is nothing to {event}. To arm it again: /belay-loop --goal {slug}"
    if loop.state != "active" and loop.allows(event, "user"):
        return f"{slug} is {loop.state}. Only the user can {event} it, with /belay-{event}."
    if event == "resume":
        return f"{slug} is {loop.state}, not paused."
    return f"{slug} is {loop.state}, so there is nothing to {event}."
