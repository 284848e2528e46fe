"""What the user types during a turn waits in a queue until the turn ends, which a hold would put off."""

import re
import time

from belay.doors.hooks import waker
from belay.doors.hooks.event import Event
from belay.host import transcript
from belay.host.transcript import Queued
from belay.operations import lifecycle
from belay.store import memos, sessions
from belay.store.connection import Store

_CALLS_OFF = r"\s*/(belay:)?belay-(pause|disarm)\b"
_LOOK_EVERY_S = 1.0


class Queue:
    """Serves one stop. Each entry ends one turn at most, so that a misread queue cannot switch the holds off."""

    def __init__(self, store: Store, event: Event) -> None:
        self._store = store
        self._event = event
        self._session = sessions.get(store, event.session_id)
        self._memo = f"queue:{event.session_id}"
        self._served_until = memos.get(store, self._memo, "served") or 0
        self._looked_at = time.monotonic()
        self.has_called_off = False

    def lets_user_in(self) -> bool:
        """Tell whether to end the turn now. Unless the entry stops the loop, a waker has to carry it on afterwards."""
        entries = self._typed()
        if not entries or not (_calls_off(entries) or waker.is_live(self._event)):
            return False
        memos.put(self._store, self._memo, "served", entries[0].at)
        return True

    def calls_off_loop(self) -> bool:
        """Tell whether a pause or a disarm has been typed, for which running checks are dropped."""
        if not self.has_called_off and time.monotonic() - self._looked_at >= _LOOK_EVERY_S:
            self._looked_at = time.monotonic()
            self.has_called_off = _calls_off(self._typed())
        return self.has_called_off

    def _typed(self) -> list[Queued]:
        entries = [entry for entry in transcript.queued(self._event.transcript) if entry.at > self._served_until]
        return [entry for entry in entries if lifecycle.is_typed(entry.text, self._session)]


def _calls_off(entries: list[Queued]) -> bool:
    return any(re.match(_CALLS_OFF, entry.text) for entry in entries)
