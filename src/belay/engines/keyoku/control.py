"""Resume and disarm a keyoku goal."""

import os
from pathlib import Path

from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.engines.context import Context
from belay.keyoku import files as keyoku
from belay.model.loop import Loop
from belay.model.replies.changes import Disarmed
from belay.model.states import Role
from belay.store import loops, sessions, transitions


def resume(context: Context, loop: Loop, role: Role) -> Loop:
    """Any resume gives back the one hold for a stale goal. Only the user's refills the count."""
    store = context.store
    with store.transaction():
        counted = sessions.counting(store, loop.id)
        limit = loop.bounds.max_holds or context.config.max_continuations
        refills = role == "user"
        is_spent = any(session.goal_holds >= limit for session in counted)
        if loop.state != "paused" and not (refills and is_spent):
            raise BelayError(f"{one_line(loop.slug, 64)} is not paused, so there is nothing to resume.")
        for session in counted:
            sessions.update(store, session.id, stale_spent=False, goal_holds=0 if refills else session.goal_holds)
        return transitions.apply(store, loop, "resume", role)


def disarm(context: Context, loop: Loop, role: Role) -> Disarmed:
    unfocused = _unfocus(context, loop)
    with context.store.transaction():
        latest = loops.get(context.store, loop.id) or loop
        transitions.apply(context.store, latest, "disarm", role, cause=context.caller.actor)
    return Disarmed(loop, unfocused, "" if unfocused else "keyoku's focus was not on this goal, and was left alone.")


def _unfocus(context: Context, loop: Loop) -> bool:
    """goal_unfocus clears whatever is focused, so look again once the server is up."""
    if not _is_focused(loop):
        return False
    from belay.keyoku import client  # the MCP SDK takes most of a second to import

    cwd = loop.cwd if os.path.isdir(loop.cwd) else context.caller.cwd
    with client.connect(context.config, Path(cwd)) as call:
        return _is_focused(loop) and bool(call("unfocus", "goal_unfocus", {}).get("cleared"))


def _is_focused(loop: Loop) -> bool:
    focus = keyoku.focus()
    return focus is not None and focus.goal_id == loop.id
