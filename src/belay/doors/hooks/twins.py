"""Installed both as a plugin and in settings, belay gets every event twice. Only the first to arrive answers."""

import sqlite3
import time
import zlib

from belay.doors.hooks.event import Event
from belay.store import memos
from belay.store.connection import Store

_TWIN_ARRIVES_S = 120


def is_first(store: Store, event: Event) -> bool:
    """Each claim is cancelled by its twin's, so either route carries on alone if the other is removed."""
    route, twin = ("plugin", "settings") if event.env.get("CLAUDE_PLUGIN_ROOT") else ("settings", "plugin")
    key = f"{event.name}:{event.session_id}:{zlib.crc32(event.payload)}"
    try:
        with store.transaction():
            if time.time() - (memos.get(store, key, twin) or 0) < _TWIN_ARRIVES_S:
                memos.drop(store, key)
                return False
            memos.put(store, key, route, time.time())
    except sqlite3.Error:
        pass  # answering twice is better than not at all
    return True
