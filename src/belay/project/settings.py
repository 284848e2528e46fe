"""Read belay.toml. It describes the project's checks and can tighten the gate, but never loosen it."""

import fnmatch
import hashlib
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from belay.base import jsregex
from belay.base.config import AskPattern, Config
from belay.base.durations import parse_duration
from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.checkpoints import repository
from belay.checks import schema
from belay.model.check import COMMAND_TIMEOUT_S

NAME = "belay.toml"
MAX_BYTES = 1 << 18


class Project(NamedTuple):
    path: Path
    criteria: list[dict[str, Any]]
    protect: tuple[str, ...]
    ask_patterns: tuple[AskPattern, ...]
    known_failures: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()  # names and values, in the order written, with $NAME not yet filled in

    @property
    def env_digest(self) -> str:
        """What a loop keeps of `env`, to notice a change without storing a value. Empty if there is none."""
        return hashlib.sha256(repr(self.env).encode()).hexdigest() if self.env else ""

    def protect_under(self, folder: Path) -> list[str]:
        """Return `protect` as seen from *folder*, which is the file's own or one below it."""
        patterns = list(self.protect)
        for step in folder.relative_to(self.path.parent).parts:
            patterns = [inner for pattern in patterns if (inner := _inside(pattern, step))]
        return patterns


def find(cwd: Path) -> Path | None:
    """Return the nearest belay.toml from *cwd* up to the repository's root. Without one, look only in *cwd*."""
    cwd = cwd.resolve()
    top = repository.top(cwd) or cwd
    places = (place / NAME for place in (cwd, *cwd.parents) if place.is_relative_to(top))
    return next(filter(os.path.isfile, places), None)


def load(cwd: Path) -> Project | None:
    """Read the nearest belay.toml. Nothing in it is run."""
    path = find(cwd)
    return parse(path, read(path)) if path else None


def read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise _unusable(path, "it is larger than 256 KB. Shorten it")
        return data.decode()
    except OSError as error:
        raise _unusable(path, f"{error.strerror}. Make it readable") from error
    except UnicodeDecodeError as error:
        raise _unusable(path, "it is not UTF-8 text. Save it as UTF-8") from error


def parse(path: Path, text: str) -> Project:
    import tomllib

    try:
        fields = tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise _unusable(path, f"it is not valid TOML: {one_line(str(error))}. Correct that") from error
    try:
        if loosening := sorted(fields.keys() & set(Config._fields) - {"ask_patterns"}):
            raise BelayError(f"{loosening[0]} is not for a project to set. Move it to your own config.json")
        _only(fields, "the file", "checks", "protect", "ask_patterns", "known_failures", "env")
        criteria = [_criterion(entry, at) for at, entry in _entries(fields, "checks")]
        protect = tuple(_glob(entry, at) for at, entry in _entries(fields, "protect"))
        patterns = tuple(_ask_pattern(entry, at) for at, entry in _entries(fields, "ask_patterns"))
        known = tuple(_text(entry, at).strip() for at, entry in _entries(fields, "known_failures"))
        env = _variables(fields.get("env", {}))
    except BelayError as error:
        raise _unusable(path, str(error).rstrip(".")) from error
    return Project(path, criteria, protect, patterns, known, env)


def _inside(pattern: str, child: str) -> str | None:
    """Return what *pattern* means inside the folder *child*, or None if it names nothing there."""
    first, _, rest = pattern.strip("/").partition("/")
    if first == "**":
        return pattern
    if fnmatch.fnmatchcase(child, first):
        return f"/{rest}" if rest else "*"
    return None if "/" in pattern.rstrip("/") else pattern


def _unusable(path: Path, cause: str) -> BelayError:
    return BelayError(f"cannot use {path}: {cause}, then try again. Nothing was changed.")


def _entries(fields: dict[str, Any], key: str) -> list[tuple[str, Any]]:
    entries = fields.get(key, [])
    if not isinstance(entries, list):
        raise BelayError(f'{key} must be a list. Write it as {key} = ["..."]')
    return [(f"{key}[{index}]", entry) for index, entry in enumerate(entries)]


def _only(table: dict[str, Any], at: str, *keys: str) -> None:
    if unknown := [key for key in table if key not in keys]:
        raise BelayError(f"{at} has an unknown key {one_line(unknown[0], 40)!r}. Use only {', '.join(keys)}")


def _text(value: object, at: str) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise BelayError(f"{at} must be text in quotes, and not empty. Correct it")
    return value


def _criterion(entry: object, at: str) -> dict[str, Any]:
    from belay.checks.validation import read_criterion

    if not isinstance(entry, dict):
        return schema.command_criterion(_text(entry, at))
    if "probe" in entry:
        _only(entry, at, "description", "probe", "assert")
        criterion = entry
    else:
        _only(entry, at, "run", "timeout", "description", "junit")
        try:
            timeout_s = parse_duration(str(entry.get("timeout", COMMAND_TIMEOUT_S)), bare_seconds=True)
        except BelayError as error:
            raise BelayError(f"{at}.timeout: {error}") from error
        criterion = schema.command_criterion(_text(entry.get("run"), f"{at}.run"), timeout_s=timeout_s)
        criterion["description"] = _text(entry.get("description", entry["run"]), f"{at}.description")
        if "junit" in entry:
            criterion["probe"]["junit"] = _text(entry["junit"], f"{at}.junit")
    read_criterion(criterion, at)
    return criterion


def _variables(table: object) -> tuple[tuple[str, str], ...]:
    """Read `env`. A value is never quoted in a refusal, as it may be a secret."""
    if not isinstance(table, dict):
        raise BelayError('env must be a table. Write it as env = { NAME = "value" }')
    for name, value in table.items():
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise BelayError(f"env has {one_line(name, 40)!r}, which is not a variable's name. Correct it")
        if name in ("checks", "protect", "ask_patterns", "known_failures"):
            raise BelayError(f"{name} stands under [env], so it is taken for a variable. Move it above that line")
        if type(value) not in (str, int) or "\0" in str(value):
            raise BelayError(f"env.{name} must be text in quotes, or a whole number. Correct it")
    return tuple((name, str(value)) for name, value in table.items())


def _glob(entry: object, at: str) -> str:
    pattern = _text(entry, at).strip()
    if pattern.startswith(("!", "~")) or "\\" in pattern or ".." in pattern.split("/"):
        raise BelayError(f'{at} must name files in the project, with forward slashes and no "!". Write it as "data/**"')
    return pattern


def _ask_pattern(entry: object, at: str) -> AskPattern:
    table = entry if isinstance(entry, dict) else {"pattern": entry}
    _only(table, at, "pattern", "class", "note")
    pattern = _text(table.get("pattern"), at)
    try:
        jsregex.search(pattern, "")
    except (jsregex.BadPattern, TimeoutError) as error:
        raise BelayError(f"{at} is not a regular expression: {error}. Correct it") from error
    note = _text(table["note"], f"{at}.note") if "note" in table else ""
    return AskPattern(pattern, _text(table.get("class", "custom"), f"{at}.class"), note)
