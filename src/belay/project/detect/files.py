"""Read the files of a project that may be broken, huge or not yet built."""

import tomllib
from pathlib import Path

from belay.base import jsonish
from belay.base.jsonish import Json

MAX_BYTES = 1 << 20


def has(folder: Path, *patterns: str) -> bool:
    return any(any(folder.glob(pattern)) for pattern in patterns)


def text(path: Path) -> str:
    """Return a file's text, or none if it is missing, special or too large."""
    try:
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            return path.read_text("utf-8-sig", "replace")
    except OSError:
        pass
    return ""


def json_table(path: Path) -> Json:
    return jsonish.table(jsonish.parse(text(path).encode()))


def toml_table(path: Path) -> Json:
    try:
        return tomllib.loads(text(path))
    except (ValueError, RecursionError):
        return {}
