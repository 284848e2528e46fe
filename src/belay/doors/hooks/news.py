"""Tell a user who is not watching: through the terminal's notifications, and through `notify_command`."""

import json
import os
import sqlite3
import time
from typing import Literal

from belay.base import paths
from belay.base.text import one_line
from belay.doors.hooks.event import Reply
from belay.engines.context import Context
from belay.model.loop import Loop
from belay.model.states import ENDINGS
from belay.store import loops, memos

Occasion = Literal["ended", "paused", "asks", "queued"]


def of_state(context: Context, loop: Loop, message: str) -> Reply:
    """Announce that *loop* has ended or needs the user, if it has and that is news."""
    loop = loops.get(context.store, loop.id) or loop
    if loop.state in ENDINGS:
        return announce(context, loop, "ended", message)
    if loop.state == "paused" and loop.cause != "user":
        return announce(context, loop, "asks" if loop.cause == "question" else "paused", message)
    return Reply()


def announce(context: Context, loop: Loop, occasion: Occasion, message: str) -> Reply:
    """Run the user's command, and return the reply that alerts the terminal. The same news goes out once."""
    subject = message if loop.state == "active" else ""
    if not (message and _is_new(context, f"news:{loop.id}:{occasion}", f"{loop.changed_at} {subject}")):
        return Reply()
    text = message.removeprefix("belay: ")
    if context.config.notify_command:
        from belay.host import notifier

        fields = {
            "event": occasion,
            "message": text,
            "loop": loop.slug,
            "state": loop.state,
            "question": loop.note if loop.cause == "question" else None,
            "cwd": loop.cwd,
            "session_id": context.caller.session_id,
            "at": int(time.time()),
        }
        log_path = str(paths.belay_dir() / "notify.log")
        notifier.send(context.config.notify_command, f"{json.dumps(fields)}\n", log_path=log_path)
    return Reply(alert=_sequence(one_line(text.partition("\n")[0], 200)))


def _is_new(context: Context, key: str, stamp: str) -> bool:
    try:
        with context.store.transaction():
            is_known = memos.get(context.store, key, stamp)
            memos.put(context.store, key, stamp, True)
    except sqlite3.Error:
        return True
    return not is_known


def _sequence(line: str) -> str:
    """Terminals differ in which notification they know. The bell is for those that know none."""
    if "KITTY_WINDOW_ID" in os.environ:
        return f"\x1b]99;;belay: {line}\x07\x07"
    if os.environ.get("TERM_PROGRAM") == "iTerm.app":
        return f"\x1b]9;belay: {line}\x07\x07"
    return f"\x1b]777;notify;belay;{line.replace(';', ',')}\x07\x07"
