"""ConfigChange: a settings file has changed in mid-session."""

import time
from pathlib import Path

from belay.base import jsonish
from belay.base.config import Config
from belay.doors.hooks import twins
from belay.doors.hooks.event import Event, Reply
from belay.model.records import Happening
from belay.operations.cover import find_cover
from belay.operations.opening import open_context
from belay.store import journal, sessions


def at_change(event: Event, config: Config) -> Reply:
    """Hold off a change that would switch the gate off with every other hook."""
    path = event.text("file_path").replace("\0", "")
    if jsonish.table(jsonish.read(Path(path))).get("disableAllHooks") is not True:
        return Reply()
    with open_context(config, event.caller()) as context:
        loop = find_cover(context).gate
        if loop is None or not loop.is_live:
            return Reply()
        if twins.is_first(context.store, event):
            journal.add(
                context.store,
                loop.id,
                Happening(time.time(), "turned-back", note=f"disableAllHooks in {path}"),
            )
            sessions.update(context.store, event.session_id, hooks_kept=True)
    return Reply(decision="deny", reason="belay: hooks stay on while a loop is armed. /belay-disarm ends it.")
