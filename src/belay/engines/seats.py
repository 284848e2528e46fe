"""A session, or a folder, has room for one live loop."""

import time

from belay.engines.context import Context
from belay.model.loop import Loop
from belay.model.states import Event, Role
from belay.store import cap_events, loops, markers, transitions
from belay.store.connection import Store


def occupant(store: Store, loop: Loop) -> Loop | None:
    """Return the other live loop that has the session, or the folder, that *loop* is about to hold."""
    if loop.session_id:
        others = [loops.of_session(store, loop.session_id)]
    else:
        others = [other for other in loops.global_over(store, [loop.cwd]) if other.cwd == loop.cwd]
    return next((other for other in others if other and other.id != loop.id), None)


def seat(context: Context, loop: Loop, event: Event, role: Role) -> tuple[Loop, Loop | None]:
    """Make *loop* active in its place. Return it, and the occupant that had to be disarmed."""
    store = context.store
    with store.transaction():
        if loop.session_id and context.config.caps_scope == "loop" and not markers.armed(loop.session_id, [loop.cwd]):
            cap_events.forget_subagents(store, loop.session_id, now=time.time())  # with the gate off, no stop was seen
        if replaced := occupant(store, loop):
            transitions.apply(store, replaced, "disarm", "approved", note=f"replaced by {loop.slug}")
        return transitions.apply(store, loop, event, role), replaced
