"""config.json: every field is optional, and a bad one falls back to its default with a warning."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from belay.base import paths
from belay.base.text import one_line

MAX_BYTES = 1 << 20
STANCES = {"balanced": 6, "frugal": 3, "max": None}


class AskPattern(NamedTuple):
    pattern: str
    label: str = "custom"
    note: str = ""


class Config(NamedTuple):
    max_continuations: int = 25
    budget_floor_pct: float = 3
    spawn_floor_pct: float = 10
    thin_budget_pct: float = 15
    stale_assess_min: float = 60
    gate_enabled: bool = True
    ask_patterns: tuple[AskPattern, ...] = ()
    allow_overrides: tuple[str, ...] = ()
    proposals_enabled: bool = True
    proposal_max_surfaced: int = 3
    stale_converged_days: float = 7
    keyoku_call_timeout_ms: float = 15000
    engine: str = "embedded"
    gate_mode: str = "auto"
    stance: str = "balanced"
    max_parallel: int | None = 6
    max_web_searches: int | None = 200
    caps_scope: str = "loop"
    caps_headless: str = "warn"
    ask_timeout_s: float = 600
    notify_command: str = ""
    warnings: tuple[str, ...] = ()
    unreadable: bool = False


def config_path() -> Path:
    return paths.belay_dir() / "config.json"


def load() -> Config:
    """Read the user's config. This never raises: what is wrong with the file ends up in `warnings`."""
    path = config_path()
    try:
        with path.open("rb") as file:
            return _validated(_parse(file.read(MAX_BYTES + 1)))
    except FileNotFoundError:
        return Config()
    except json.JSONDecodeError as error:
        cause = f"{error.msg} at line {error.lineno}, column {error.colno}"
    except OSError as error:
        cause = str(error.strerror)
    except (ValueError, RecursionError) as error:
        cause = str(error)
    return Config(warnings=(f"cannot read {path}: {cause}. The defaults apply until you fix it.",), unreadable=True)


def _parse(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise ValueError("it is larger than 1 MB")
    text = data.decode(json.detect_encoding(data))
    for extra in (r"//[^\n\r]*|/\*.*?(?:\*/|\Z)", r",(?=\s*[]}])"):  # comments, then trailing commas
        text = re.sub(rf'(?s)("(?:[^"\\]|\\.)*+"?)|{extra}', _blank, text)
    fields = json.loads(text) if text.strip() else {}
    if not isinstance(fields, dict):
        raise ValueError("it must hold one JSON object")
    return fields


def _blank(match: re.Match[str]) -> str:
    """Keep a string, and turn anything else into spaces so that errors still name the right line and column."""
    return match[1] or re.sub(r"[^\n]", " ", match[0])


def _validated(fields: dict[str, Any]) -> Config:
    values: dict[str, Any] = {}
    warnings: list[str] = []

    def read(name: str, value: object, reader: Callable[[Any], object], outcome: str) -> list[object]:
        try:
            return [reader(value)]
        except ValueError as wanted:
            shown = one_line(json.dumps(value, ensure_ascii=False), 60)
            warnings.append(f"config.json: {name} must be {wanted}, not {shown}. {outcome}")
            return []

    for key, value in fields.items():
        if key in _LISTS:
            values[key] = tuple(
                good
                for index, item in enumerate(value if isinstance(value, list) else [value])
                for good in read(f"{key}[{index}]", item, _LISTS[key], "It is skipped.")
            )
        elif key in _FIELDS:
            default = "the stance's" if key == "max_parallel" else json.dumps(Config._field_defaults[key])
            for good in read(key, value, _FIELDS[key], f"Using {default}."):
                values[key] = good
        else:
            warnings.append(f"config.json: {one_line(key, 60)!r} is not a setting. It is ignored.")
    values.setdefault("max_parallel", STANCES[values.get("stance", "balanced")])
    return Config(**values, warnings=tuple(warnings))


def _number(low: int = 0, high: int = 10**9) -> Callable[[Any], float]:
    def read(value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
            raise ValueError(f"a number from {low} to {high:,}")
        return value

    return read


def _count(value: Any) -> int:
    return int(_number()(value))


def _cap(value: Any) -> int | None:
    return None if value is None else _count(value)


def _one_of(*choices: str | bool) -> Callable[[Any], object]:
    def read(value: Any) -> object:
        if type(value) is not type(choices[0]) or value not in choices:
            raise ValueError(" or ".join(map(json.dumps, choices)))
        return value

    return read


def _pattern(value: Any) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError("a regular expression in quotes")
    return value


def _command(value: Any) -> str:
    if not isinstance(value, str | None) or "\0" in (value or ""):
        raise ValueError("a shell command in quotes")
    return value or ""


def _ask_pattern(value: Any) -> AskPattern:
    entry = value if isinstance(value, dict) else {"pattern": value}
    return AskPattern(_pattern(entry.get("pattern")), str(entry.get("class") or "custom"), str(entry.get("note") or ""))


_FIELDS: dict[str, Callable[[Any], object]] = {
    "max_continuations": _count,
    "budget_floor_pct": _number(high=100),
    "spawn_floor_pct": _number(high=100),
    "thin_budget_pct": _number(high=100),
    "stale_assess_min": _number(),
    "gate_enabled": _one_of(True, False),
    "proposals_enabled": _one_of(True, False),
    "proposal_max_surfaced": _count,
    "stale_converged_days": _number(),
    "keyoku_call_timeout_ms": _number(low=1000),
    "engine": _one_of("embedded", "keyoku"),
    "gate_mode": _one_of("auto", "ask", "defer"),
    "stance": _one_of(*STANCES),
    "max_parallel": _cap,
    "max_web_searches": _cap,
    "caps_scope": _one_of("loop", "always"),
    "caps_headless": _one_of("warn", "enforce"),
    "ask_timeout_s": _number(low=1, high=12 * 3600),
    "notify_command": _command,
}
_LISTS: dict[str, Callable[[Any], object]] = {"ask_patterns": _ask_pattern, "allow_overrides": _pattern}
