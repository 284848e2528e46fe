"""Spans of time as people type them."""

import re

from belay.base.errors import UsageError
from belay.base.text import one_line

MAX_SECONDS = 365 * 86400

_NUMBER = r"[0-9]+(?:\.[0-9]+)?|\.[0-9]+"
# The seconds in each unit, by its spellings, in the order in which units are written.
_UNITS = {
    "weeks?|w": 7 * 86400,
    "days?|d": 86400,
    "hours?|hrs?|h": 3600,
    "minutes?|mins?|m": 60,
    "seconds?|secs?|s": 1,
}
_SEPARATOR = r"(?:,? and |, | )?"
_SPAN = "".join(rf"(?:({_NUMBER}) ?(?:{spellings}){_SEPARATOR})?" for spellings in _UNITS)


def parse_duration(text: str, *, bare_seconds: bool = False) -> float:
    """Return the seconds in a span such as 90s, 30min, 2 hours or 1h30m.

    A number with no unit could mean any of them, so it is refused unless *bare_seconds* says that it is seconds.
    """
    spelled = text.strip()
    if re.fullmatch(_NUMBER, spelled):
        if not bare_seconds:
            number = one_line(spelled, 20)
            raise UsageError(f"{number} needs a unit. Write {number}h, {number}m or {number}s.")
        spelled += "s"
    seconds = _seconds(spelled)
    if not 0 < seconds <= MAX_SECONDS:
        raise UsageError(
            f"{one_line(text, 40)!r} is not a length of time above 0, up to a year. Write it as 90s, 10m or 1h30m."
        )
    return seconds


def is_duration(text: str) -> bool:
    return _seconds(text) > 0


def _seconds(text: str) -> float:
    """Return the seconds in *text*, or 0 if it is not a span of time."""
    span = re.fullmatch(_SPAN, " ".join(text.lower().split()))
    if not span:
        return 0
    amounts = map(float, span.groups("0"))
    return sum(amount * size for amount, size in zip(amounts, _UNITS.values(), strict=True))
