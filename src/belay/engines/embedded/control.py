"""Resume and disarm an embedded loop."""

from belay.base.errors import BelayError
from belay.engines import seats
from belay.engines.context import Context
from belay.model.loop import Loop
from belay.model.replies.changes import Disarmed
from belay.model.states import Role
from belay.store import loops, sessions, transitions


def resume(context: Context, loop: Loop, role: Role) -> Loop:
    """The user's resume also refills the bounds, and brings the loop into their session."""
    store = context.store
    if loop.spec.plan and loop.allows("resume", role):
        from belay.engines.embedded import tasks  # it brings in all that runs checks

        if role != "user" and tasks.has_ended_unfinished(store, loop):  # each task would get new holds
            raise BelayError(f"{loop.slug} has ended. Only the user can take up its tasks again, with /belay-resume.")
        tasks.take_up(context, loop)
    with store.transaction():
        loop = loops.get(store, loop.id) or loop
        if role != "user" or not loop.unfinished:
            return transitions.apply(store, loop, "resume", role)
        moved = loop.in_session(loop.session_id and (context.caller.session_id or loop.session_id))
        _refuse_if_pointless(context, loop, moved)
        return seats.seat(context, moved, "resume", role)[0]


def disarm(context: Context, loop: Loop, role: Role) -> Disarmed:
    with context.store.transaction():
        latest = loops.get(context.store, loop.id) or loop
        return Disarmed(transitions.apply(context.store, latest, "disarm", role, cause=context.caller.actor))


def _refuse_if_pointless(context: Context, loop: Loop, moved: Loop) -> None:
    if loop.state == "active" and moved.session_id == loop.session_id:
        raise BelayError(f"{loop.slug} is active, not paused. Tell Claude to go on.")
    if moved.session_id and not context.caller.session_id and sessions.is_gone(context.store, moved.session_id):
        raise BelayError(f"the session of {loop.slug} is over. Type /belay-resume {loop.slug} in Claude Code.")
    if other := seats.occupant(context.store, moved):
        raise BelayError(f"{other.slug} is armed there already. Disarm it first, with /belay-disarm {other.slug}.")
