"""The arguments that operations take, and how each is read from what someone typed."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from belay.base.durations import parse_duration
from belay.base.errors import UsageError
from belay.base.jsonish import Json
from belay.base.text import one_line

MAX_TIMEOUT_S = 12 * 3600


class ValueType(NamedTuple):
    """How one kind of value is read. Values that are read as a tuple add up when their flag is repeated."""

    read: Callable[[str], Any]
    schema: Json  # as an MCP tool takes it


class Parameter(NamedTuple):
    flag: str
    field: str  # the keyword that the operation gets
    kind: ValueType
    metavar: str  # what --help calls its value; empty for a switch
    help: str
    users_only: bool = False  # it loosens the loop, so the agent is refused
    tool_name: str | None = ""  # its name over MCP, if that is not the flag's; None if it is not offered there

    @property
    def name_in_tools(self) -> str:
        return self.tool_name or self.flag.removeprefix("--").replace("-", "_")


def bind(parameters: Sequence[Parameter], given: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """Return an operation's keywords, from the text *given* for each flag. A switch has one empty text."""
    arguments: dict[str, Any] = {}
    for parameter in parameters:
        for text in given.get(parameter.flag, ()):
            value = _read(parameter, text)
            if isinstance(value, tuple):
                value = arguments.get(parameter.field, ()) + value
            arguments[parameter.field] = value
    return arguments


def _read(parameter: Parameter, text: str) -> Any:
    try:
        return parameter.kind.read(text)
    except (ValueError, RecursionError, UsageError) as error:
        raise UsageError(f"{parameter.flag} cannot be '{one_line(text, 60)}': {error}") from error


def _whole_number(least: int, json_type: str) -> ValueType:
    def read(text: str) -> int:
        if not (text.isdecimal() and len(text) < 10 and int(text) >= least):
            raise ValueError(f"give a whole number, {least} or more")
        return int(text)

    return ValueType(read, {"type": json_type, "minimum": least})


def _number(text: str) -> float:
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = float("nan")
    if not abs(value) < 1e300:
        raise ValueError("give a plain number, such as 0, 1200 or 2.5")
    return value


def _dollars(text: str) -> float:
    digits = text.removeprefix("$")
    if not (digits.replace(".", "", 1).isdecimal() and 0 < float(digits) < 1e9):
        raise ValueError("give an amount of dollars, such as 5 or 2.50")
    return float(digits)


def _timeout(text: str) -> float:
    seconds = parse_duration(text, bare_seconds=True)
    if seconds > MAX_TIMEOUT_S:
        raise ValueError("a check may take 12 hours at most")
    return seconds


def _array_of_texts(text: str) -> tuple[str, ...]:
    texts = json.loads(text)
    if not (isinstance(texts, list) and all(isinstance(item, str) for item in texts)):
        raise ValueError("give a JSON array of strings")
    return tuple(texts)


def _path(text: str) -> str:
    if "\0" in text:
        raise ValueError("there is no folder or file with a NUL in its name")
    return text


def _pattern(text: str) -> tuple[str]:
    from belay.base import jsregex  # slow to import, and few loops have a pattern

    try:
        jsregex.search(text, "", ignore_case=True)
    except (jsregex.BadPattern, TimeoutError) as error:
        raise ValueError(f"it is not a regular expression ({error})") from error
    if not text.strip():
        raise ValueError("an empty pattern would let everything through")
    return (text,)


def _scope(text: str) -> str:
    if text not in ("session", "global"):
        raise ValueError("give session or global")
    return text


_STRING = {"type": "string"}
_STRINGS = {"type": "array", "items": _STRING}

SWITCH = ValueType(lambda text: True, {"type": "boolean"})
TEXT = ValueType(str, _STRING)
PATH = ValueType(_path, _STRING)
TEXTS = ValueType(lambda text: (text,), _STRINGS | {"type": ["array", "string"]})
PATTERNS = ValueType(_pattern, TEXTS.schema)
JSON_TEXTS = ValueType(_array_of_texts, _STRINGS)
JSON_OBJECTS = ValueType(json.loads, {"type": "array", "items": {"type": "object"}})
COUNT = _whole_number(1, "number")
OFFSET = _whole_number(0, "integer")
POINT = ValueType(str, {"type": ["string", "integer"]})
NUMBER = ValueType(_number, {"type": "number"})
DOLLARS = ValueType(_dollars, {"type": "number"})
DURATION = ValueType(parse_duration, _STRING)
TIMEOUT = ValueType(_timeout, _STRING)
SCOPE = ValueType(_scope, _STRING | {"enum": ["session", "global"]})
