"""Read a metric's value from a line of output, and write one for people."""

import math
import re

# Digits that are part of a name, as in p95 or v1.2.3, are no number. A sign counts unless it joins two words.
_NUMBER = r"""(?xia)
    (?<![\w.]) [-+]?
    (?: (?: \d{1,3}(?:,\d{3})+(?!\d) | \d+(?:_\d+)* ) (?:\.\d+)? (?:e[-+]?\d+)?
      | \.\d+ (?:e[-+]?\d+)?
      | (?:nan|inf|infinity)\b
    )
"""
# 12,5 ms is one number. With no unit after it, the comma may as well part two.
_DECIMAL_COMMA = r"(?<![\d,])(\d+),(\d{1,2}|\d{4,})(?= ?(?:[^\W\d]|%))"


def has_a_number(line: str) -> bool:
    return re.search(_NUMBER, line) is not None


def last_number(line: str) -> float | None:
    """Return the last number in *line*. NaN and infinity are no reading, and hide the numbers before them."""
    line = re.sub(_DECIMAL_COMMA, r"\1.\2", line.replace("\N{MINUS SIGN}", "-"))
    numbers = re.findall(_NUMBER, line)
    value = float(numbers[-1].replace(",", "")) if numbers else math.nan
    return value if math.isfinite(value) else None


def spelt(value: float) -> str:
    return f"{value:.10g}"
