"""tokenroom keeps one state file for each key, and a copy of the last one written."""

from pathlib import Path

from belay.base import jsonish, paths


def top_level() -> Path:
    return paths.tokenroom_dir() / "state.json"


def path(key: str) -> Path:
    return paths.tokenroom_dir() / "accounts" / (key if key.isalnum() else "unknown") / "state.json"


def state(key: str) -> jsonish.Json:
    return jsonish.table(jsonish.read(path(key)))


def all_keys() -> list[str]:
    return [found.name for found in paths.tokenroom_dir().glob("accounts/*") if found.is_dir()]
