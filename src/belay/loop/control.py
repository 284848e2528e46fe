"""Pause, resume and disarm a loop."""

import os
import time
from pathlib import Path

from belay.base.config import Config
from belay.base.errors import BelayError
from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.caps import counting
from belay.keyoku import files as keyoku
from belay.loop import endings, lookup
from belay.model.loop import ENDINGS, LIVE, RESUMABLE, Caller, Loop
from belay.store import database, log, loops, markers, sessions
from belay.store.database import Store


def pause(store: Store, config: Config, caller: Caller, name: str | None, note: str | None) -> Json:
    with store.transaction():
        loop = lookup.meant(store, config, caller, name, LIVE)
        if loop.state not in LIVE:
            raise BelayError(f"{loop.slug} is {loop.state}, so there is nothing to pause.")
        if caller.actor == "agent" and loop.session_id and caller.session_id not in (None, loop.session_id):
            raise BelayError(f"{loop.slug} belongs to another session. Ask the user to type /belay-pause {loop.slug}.")
        loops.save(store, loop.enter("paused", now=time.time(), cause=caller.actor, note=one_line(note or "", 200)))
    return _done(store, caller, loop, "pause", note or "") | {"paused": True}


def resume(store: Store, config: Config, caller: Caller, name: str | None) -> Json:
    """Either may lift a pause. Only the user refills the bounds, restarts an ended loop or takes one over."""
    with store.transaction():
        loop = lookup.meant(store, config, caller, name, (*LIVE, "parked", *RESUMABLE))
        if loop.engine == "keyoku":
            _resume_goal(store, config, caller, loop)
        elif caller.actor == "user":
            _resume_for_user(store, config, caller, loop)
        elif loop.state == "paused":
            loops.save(store, loop.enter("active", now=time.time()))
        else:
            ask = "" if loop.state == "active" else " Only the user can start it again, with /belay-resume."
            raise BelayError(f"{loop.slug} is {loop.state}, not paused.{ask}")
    return _done(store, caller, loop, "resume") | {"paused": False}


def disarm(store: Store, config: Config, caller: Caller, name: str | None) -> Json:
    loop = lookup.meant(store, config, caller, name, (*LIVE, "parked", *ENDINGS))
    lookup.require_consent(store, config, caller, f"disarm {loop.slug}", f"/belay-disarm {loop.slug}")
    unfocused = loop.engine == "keyoku" and _unfocus(config, caller, loop)
    with store.transaction():
        loop = loops.get(store, loop.id) or loop
        if loop.state != "converged":  # what was measured stays on record
            loops.save(store, loop.enter("disarmed", now=time.time(), cause=caller.actor))
        endings.lift_gate(store, loop.id)
    reply = _done(store, caller, loop, "disarm") | {"disarmed": True, "unfocused": unfocused}
    if loop.engine == "keyoku" and not unfocused:
        reply["note"] = "keyoku's focus was not on this goal, and was left alone."
    return reply


def disarm_without_store(caller: Caller, error: database.StoreError) -> Json:
    """The user's way out when the database is unusable, and the gate therefore stops every call."""
    if caller.actor != "user":
        raise error
    if isinstance(error, database.DamagedStore):
        note = f"The damaged database is kept as {database.set_aside()}. No loop is armed now."
    else:
        markers.clear(caller.session_id)
        note = f"The gate is off for now, but the loop returns with the database: {error}"
    return {"ok": True, "goalId": None, "slug": None, "disarmed": True, "unfocused": False, "note": note}


def occupant(store: Store, loop: Loop) -> Loop | None:
    """Return the other live loop that has the session, or the folder, that *loop* is about to hold."""
    if loop.session_id:
        found = loops.of_session(store, loop.session_id)
    else:
        found = next((other for other in loops.global_over(store, [loop.cwd]) if other.cwd == loop.cwd), None)
    return found if found and found.id != loop.id else None


def make_room(store: Store, config: Config, loop: Loop) -> Loop | None:
    """Get a session ready for *loop*. Return the occupant that had to be disarmed."""
    if loop.session_id and config.caps_scope == "loop" and not markers.armed(loop.session_id, [loop.cwd]):
        counting.forget_subagents(store, loop.session_id, now=time.time())  # with the gate off, no stop was seen
    if replaced := occupant(store, loop):
        loops.save(store, replaced.enter("disarmed", now=time.time(), note=f"replaced by {loop.slug}"))
    return replaced


def take_over(store: Store, config: Config, loop: Loop, session_id: str | None) -> Loop:
    loop = loop._replace(session_id=session_id)
    make_room(store, config, loop)
    endings.lift_gate(store, loop.id)
    return loops.save(store, loop.enter("active", now=time.time()))


def _resume_for_user(store: Store, config: Config, caller: Caller, loop: Loop) -> None:
    session_id = loop.session_id and (caller.session_id or loop.session_id)
    if not loop.unfinished:
        raise BelayError(f"{loop.slug} is {loop.state}. To arm it again: /belay-loop --goal {loop.slug}")
    if loop.state == "active" and session_id == loop.session_id:
        raise BelayError(f"{loop.slug} is active, not paused. Tell Claude to go on.")
    if session_id and not caller.session_id and sessions.is_gone(store, session_id):
        raise BelayError(f"the session of {loop.slug} is over. Type /belay-resume {loop.slug} in Claude Code.")
    if other := occupant(store, loop._replace(session_id=session_id)):
        raise BelayError(f"{other.slug} is armed there already. Disarm it first, with /belay-disarm {other.slug}.")
    take_over(store, config, loop.refilled(now=time.time()), session_id)


def _resume_goal(store: Store, config: Config, caller: Caller, loop: Loop) -> None:
    counted = sessions.counting(store, loop.id)
    refill = caller.actor == "user"
    spent = any(session.goal_holds >= (loop.max_holds or config.max_continuations) for session in counted)
    if loop.state != "paused" and not (refill and spent):
        raise BelayError(f"{one_line(loop.slug, 64)} is not paused, so there is nothing to resume.")
    loops.save(store, loop.enter("active", now=time.time()))
    for session in counted:
        sessions.update(store, session.id, stale_spent=False, goal_holds=0 if refill else session.goal_holds)


def _unfocus(config: Config, caller: Caller, loop: Loop) -> bool:
    """goal_unfocus clears whatever is focused, so look again once the server is up."""

    def is_focused() -> bool:
        return (focus := keyoku.focus()) is not None and focus.goal_id == loop.id

    if not is_focused():
        return False
    from belay.keyoku import client

    with client.connect(config, Path(loop.cwd if os.path.isdir(loop.cwd) else caller.cwd)) as call:
        return is_focused() and bool(call("unfocus", "goal_unfocus", {}).get("cleared"))


def _done(store: Store, caller: Caller, loop: Loop, action: str, note: str = "") -> Json:
    log.record(
        store, "loop", action, f"by the {caller.actor}", session_id=caller.session_id, loop_id=loop.id, excerpt=note
    )
    return {"ok": True, "goalId": loop.id, "slug": one_line(loop.slug, 64)}
