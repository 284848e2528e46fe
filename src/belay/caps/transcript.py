"""Find out whether a subagent went on after its stop, which happens when another hook blocks that stop."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import BinaryIO

from belay.base import jsonish

_CHUNK = 1 << 20
_MAX_READ = 32 * _CHUNK


def size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except (OSError, ValueError):
        return 0


def has_turn_after(path: str, offset: int, stopped_at: float) -> bool:
    """Read from *offset*. Growth alone proves nothing: a final stop adds rows too."""
    if size(path) <= offset:
        return False
    try:
        with open(path, "rb") as file:
            file.seek(offset)
            return any(_is_turn(row) and _time(row) > stopped_at for row in _rows(file, offset + _MAX_READ))
    except OSError:
        return False


def _rows(file: BinaryIO, end: int) -> Iterator[jsonish.Json]:
    while file.tell() < end and (line := file.readline(_CHUNK)):
        if len(line) < _CHUNK:
            yield jsonish.table(jsonish.parse(line))
        elif stamp := re.search(rb'"timestamp": ?"([^"]+)"', _ends(line, file, end)):
            yield {"type": "user", "timestamp": stamp[1].decode(errors="replace")}  # only a turn gets this long


def _ends(start: bytes, file: BinaryIO, end: int) -> bytes:
    """Skip the rest of an overlong line, and return its two ends."""
    last = start
    while not last.endswith(b"\n") and file.tell() < end and (chunk := file.readline(_CHUNK)):
        last = last[-4096:] + chunk
    return start[:4096] + last[-4096:]


def _is_turn(row: jsonish.Json) -> bool:
    attachment = jsonish.table(row.get("attachment"))
    return row.get("type") in ("user", "assistant") or attachment.get("type") == "hook_additional_context"


def _time(row: jsonish.Json) -> float:
    try:
        return datetime.fromisoformat(jsonish.string(row.get("timestamp"))).timestamp()
    except ValueError:
        return 0
