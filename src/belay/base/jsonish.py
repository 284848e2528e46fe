"""Read JSON that another program wrote, where any field may be missing or of the wrong type."""

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def read(path: Path) -> Any:
    """Return the file's content, or None if it is missing or unreadable."""
    try:
        return parse(path.read_bytes())
    except OSError:
        return None


def parse(data: bytes) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


def table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def number(value: object) -> float | None:
    """Return *value* if it is a number of a sane size. NaN and infinity are not."""
    return value if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15 else None
