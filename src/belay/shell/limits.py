"""The bounds on reading one command line: its time, its steps and the text that it holds."""

import time

MAX_SECONDS = 5
MAX_STEPS = 200_000
MAX_TEXT_HELD = 64_000_000


class LimitError(Exception):
    """The input is past one of the limits. The message completes "cannot be read: ..."."""


class Allowance:
    """What one reading may still spend. Every loop whose length the input decides calls `step`."""

    def __init__(self) -> None:
        self._deadline = time.monotonic() + MAX_SECONDS
        self._steps = 0
        self._characters = 0

    def step(self) -> None:
        """Count a unit of work. Raise `LimitError` once the steps or the time are used up."""
        self._steps += 1
        if self._steps > MAX_STEPS or time.monotonic() > self._deadline:
            raise LimitError("it takes too many steps to follow")

    def hold(self, *texts: str) -> None:
        """Count *texts* as kept in memory. Raise `LimitError` once there is too much."""
        self._characters += sum(map(len, texts))
        if self._characters > MAX_TEXT_HELD:
            raise LimitError("it expands to too much text")
