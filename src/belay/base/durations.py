"""Spans of time as people type them."""

import re

from belay.base.errors import UsageError
from belay.base.text import one_line

MAX_SECONDS = 365 * 86400
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_NUMBER = r"[0-9]+(?:\.[0-9]+)?"


def parse_duration(text: str) -> float:
    """Return the seconds in 90, 90s, 10m, 2h or 1h30m."""
    spelled = text.strip().lower()
    if re.fullmatch(_NUMBER, spelled):
        spelled += "s"
    found = re.fullmatch("".join(rf"(?:({_NUMBER}) ?{unit} ?)?" for unit in _UNITS), spelled)
    amounts = found.groups("0") if found else ()
    seconds = sum(float(amount) * size for amount, size in zip(amounts, _UNITS.values(), strict=False))
    if not 0 < seconds <= MAX_SECONDS:
        raise UsageError(
            f"{one_line(text, 40)!r} is not a length of time above 0, up to a year. Write it as 90s, 10m or 1h30m."
        )
    return seconds
