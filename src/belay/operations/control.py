"""Pause, resume and disarm a loop."""

from belay.base.masking import safe
from belay.engines.context import Context
from belay.engines.registry import engine_of
from belay.model.caller import Caller
from belay.model.loop import Loop
from belay.model.replies.changes import Disarmed, Paused, Resumed
from belay.model.states import ENDINGS, LIVE, UNFINISHED, Cause
from belay.operations import lookup
from belay.store import database, log, markers, transitions

_NOTE_CHARS = 200
_QUESTION_CHARS = 1000


def pause(context: Context, *, goal: str | None = None, note: str = "", question: str = "") -> Paused:
    """Stop holding the agent. After a *question*, the user's next message resumes the loop."""
    caller = context.caller
    if goal and " " in goal.strip():  # no loop's name has a space, and a pause must not fail over its wording
        goal, typed = _split_off_name(context, goal)
        note = note or typed
    cause: Cause = "question" if question.strip() else caller.actor
    text = safe(question, _QUESTION_CHARS) or safe(note, _NOTE_CHARS)
    with context.store.transaction():
        loop = lookup.to_change(context, goal, LIVE)
        # The agent's question must not turn the user's own pause into one that any message lifts.
        if caller.actor == "user" or loop.cause != "user" or loop.state != "paused":
            loop = transitions.apply(context.store, loop, "pause", caller.role_for(loop), cause=cause, note=text)
    _log(context, loop, "pause", text)
    return Paused(loop)


def resume(context: Context, *, goal: str | None = None, hint: str = "") -> Resumed:
    """Resume a paused loop. The user or its own agent may; only the user can start an ended one or take one over.

    A *hint* that starts with a loop's name names that loop.
    """
    if not goal:
        goal, hint = _split_off_name(context, hint)
    loop = lookup.to_change(context, goal, UNFINISHED)
    loop = engine_of(loop).resume(context, loop, context.caller.role_for(loop))
    _log(context, loop, "resume", hint)
    return Resumed(loop, hint.strip())


def disarm(context: Context, *, goal: str | None = None) -> Disarmed:
    loop = lookup.to_change(context, goal, (*UNFINISHED, *ENDINGS))
    role = lookup.consent(context, f"disarm {loop.slug}", f"/belay-disarm {loop.slug}")
    disarmed = engine_of(loop).disarm(context, loop, role)
    _log(context, loop, "disarm")
    return disarmed


def disarm_without_store(caller: Caller, error: database.StoreError) -> Disarmed:
    """Give the user a way out when the database is unusable, and the gate therefore stops every call."""
    if caller.actor != "user":
        raise error
    if isinstance(error, database.DamagedStore):
        return Disarmed(None, note=f"The damaged database is kept as {database.set_aside()}. No loop is armed now.")
    try:
        markers.clear(caller.session_id)
    except OSError:
        if not caller.session_id:
            raise error from None
        markers.free(caller.session_id)
    return Disarmed(None, note=f"The gate is off for now, but the loop returns with the database: {error}")


def _split_off_name(context: Context, text: str) -> tuple[str | None, str]:
    """Return the loop that *text* starts by naming, if it does, and the rest of it."""
    first_word, _, rest = text.strip().partition(" ")
    return (first_word, rest) if first_word and lookup.find(context, first_word) else (None, text)


def _log(context: Context, loop: Loop, action: str, note: str = "") -> None:
    caller = context.caller
    reason = f"by the {caller.actor}"
    log.record(context.store, "loop", action, reason, session_id=caller.session_id, loop_id=loop.id, excerpt=note)
