"""Measure time without the spells in which this process was suspended."""

import time

_LONGEST_GAP_S = 1.0
_COUNTED_FOR_A_GAP_S = 0.2


class Stopwatch:
    """It must be read several times a second: a longer gap between readings is taken for a suspension."""

    def __init__(self) -> None:
        self._read_at = time.monotonic()
        self._elapsed_s = 0.0

    def elapsed_s(self) -> float:
        now = time.monotonic()
        gap_s = now - self._read_at
        self._elapsed_s += gap_s if gap_s <= _LONGEST_GAP_S else _COUNTED_FOR_A_GAP_S
        self._read_at = now
        return self._elapsed_s
