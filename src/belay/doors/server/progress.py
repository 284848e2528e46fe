"""Tell the client how a call's checks are going. Claude Code aborts a call that is silent for 30 minutes."""

import time
from collections.abc import Awaitable, Callable
from itertools import count

import anyio

from belay.base.masking import safe
from belay.base.text import duration
from belay.model.check import Check
from belay.model.result import Result

_LOOK_EVERY_S = 0.25
_REPEAT_EVERY_S = 10


class Progress:
    """`note` is called on the thread that runs the checks, and `send` runs on the server's."""

    def __init__(self) -> None:
        self._start = ("working", time.monotonic())
        self._doing = self._start

    def note(self, check: Check, result: Result | None) -> None:
        self._doing = ("finishing" if result else f"running {safe(check.description, 80)}", time.monotonic())

    async def send(self, report: Callable[[float, None, str], Awaitable[None]]) -> None:
        """Report each new check, and a long one again and again, until cancelled."""
        sent, sent_at = self._start, time.monotonic()
        for step in count(1):
            while self._doing == sent and time.monotonic() - sent_at < _REPEAT_EVERY_S:
                await anyio.sleep(_LOOK_EVERY_S)
            sent, sent_at = self._doing, time.monotonic()
            doing, since = sent
            await report(step, None, f"{doing} ({duration(int(sent_at - since))})")
