"""What the three kinds of probe share: the clock that they run against, and what they report."""

from collections.abc import Callable
from typing import Any, NamedTuple

from belay.base.stopwatch import Stopwatch
from belay.model.tally import Tally

MAX_OUTPUT_BYTES = 16 << 20
TOO_MUCH_OUTPUT = "the output is over 16 MiB, too much to assert on"
_POLL_S = 0.2


class Cancelled(Exception):
    """The caller called the run off. Nothing is left running."""


class OutOfTime(Exception):
    pass


class CannotStart(Exception):
    pass


class Observation(NamedTuple):
    text: str | None  # stdout, the body or the tool's text. None if the probe did not complete.
    fields: dict[str, Any]  # exitCode, stderr, status
    error: str | None = None
    tally: Tally | None = None
    narrowed: bool = False  # a test runner ran only the tests that it was asked to
    number_line: str | None = None


class Clock:
    """Time during which belay is suspended does not count."""

    def __init__(self, timeout_s: float, cancelled: Callable[[], bool]) -> None:
        self._cancelled = cancelled
        self._next_poll = _POLL_S
        self._deadline = timeout_s
        self.elapsed_s = Stopwatch().elapsed_s

    def tick(self) -> float:
        """Return how long the probe may block before it ticks again, or raise Cancelled or OutOfTime."""
        now = self.elapsed_s()
        if now >= self._next_poll:
            self._next_poll = now + _POLL_S
            if self._cancelled():
                raise Cancelled
        if now >= self._deadline:
            raise OutOfTime
        return min(self._next_poll, self._deadline) - now
