"""Apply JSON Patch operations to JSON text, so that every character outside the change stays as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_SPACE = re.compile(r"[ \t\r\n]*")
_INDENT = re.compile(r"[ \t]*")
# Only the end of a value is wanted, so its objects are dropped as soon as they are read.
_SKIPPER = json.JSONDecoder(object_pairs_hook=len)


class _Member(NamedTuple):
    """An object's member or an array's item. *gap* is where the white space before it begins."""

    key: str
    gap: int
    start: int
    value: int
    end: int


class _Container(NamedTuple):
    start: int
    close: int
    members: list[_Member]

    def find(self, key: str) -> int | None:
        """Return a member's index. Of two with the same key the last counts, as it does in Claude Code."""
        indexes = {member.key: index for index, member in enumerate(self.members)}
        return indexes.get(key)


def add(text: str, path: Sequence[str], value: Any) -> str:
    """Add a member to an object, or insert an item into an array."""
    parent = _container_at(text, path[:-1])
    in_array = text[parent.start] == "["
    index = parent.find(path[-1])
    if index is not None and not in_array:
        return replace(text, path, value)
    comma, colon = _separators(text)
    label = "" if in_array else json.dumps(path[-1]) + colon
    if not parent.members:
        return _add_first(text, parent, label, value)
    last = parent.members[-1]
    gap = text[last.gap : last.start] or comma.removeprefix(",")
    new = label + _render(text, value, gap)
    if index is None:
        return text[: last.end] + "," + gap + new + text[last.end :]
    start = parent.members[index].start
    return text[:start] + new + "," + gap + text[start:]


def _add_first(text: str, empty: _Container, label: str, value: Any) -> str:
    gap = closing_gap = ""
    if _is_spread_out(text):
        closing_gap = _line_start(text, empty.start)
        gap = closing_gap + _indent_unit(text)
    inside = gap + label + _render(text, value, gap) + closing_gap
    return text[: empty.start + 1] + inside + text[empty.close :]


def replace(text: str, path: Sequence[str], value: Any) -> str:
    parent, index = _member_at(text, path)
    member = parent.members[index]
    gap = text[member.gap : member.start]
    return text[: member.value] + _render(text, value, gap) + text[member.end :]


def remove(text: str, path: Sequence[str]) -> str:
    parent, index = _member_at(text, path)
    members = parent.members
    if len(members) == 1:
        return text[: parent.start + 1] + text[parent.close :]
    if index == 0:
        return text[: members[0].start] + text[members[1].start :]
    return text[: members[index - 1].end] + text[members[index].end :]


def _member_at(text: str, path: Sequence[str]) -> tuple[_Container, int]:
    parent = _container_at(text, path[:-1])
    index = parent.find(path[-1])
    if index is None:
        raise KeyError(path[-1])
    return parent, index


def _container_at(text: str, path: Sequence[str]) -> _Container:
    if not path:
        return _scan(text, _after(_SPACE, text, 0))
    parent, index = _member_at(text, path)
    return _scan(text, parent.members[index].value)


def _scan(text: str, start: int) -> _Container:
    members: list[_Member] = []
    gap = start + 1
    while text[at := _after(_SPACE, text, gap)] not in "]}":
        key, value = str(len(members)), at
        if text[start] == "{":
            key, key_end = _SKIPPER.raw_decode(text, at)
            colon = _after(_SPACE, text, key_end)
            value = _after(_SPACE, text, colon + 1)
        end = _SKIPPER.raw_decode(text, value)[1]
        members.append(_Member(key, gap, at, value, end))
        gap = _after(_SPACE, text, end)
        if text[gap] == ",":
            gap += 1
    return _Container(start, at, members)


def _after(blanks: re.Pattern[str], text: str, at: int) -> int:
    match = blanks.match(text, at)
    return match.end() if match else at


def _render(text: str, value: Any, gap: str) -> str:
    """Write *value* in the style of *text*: over several lines if *gap*, the space before it, starts a line."""
    if "\n" not in gap:
        written = json.dumps(value, ensure_ascii=False, separators=_separators(text))
    else:
        line_start = _newline(text) + gap.rpartition("\n")[2]
        written = json.dumps(value, ensure_ascii=False, indent=_indent_unit(text)).replace("\n", line_start)
    return written.encode(errors="backslashreplace").decode()  # half of a surrogate pair has to stay an escape


def _is_spread_out(text: str) -> bool:
    """Tell whether the members of *text* go on lines of their own, as they will in a file that has none yet."""
    return bool(re.match(r"\s*\{[ \t\r]*[\n}]", text))


def _line_start(text: str, at: int) -> str:
    start = text.rfind("\n", 0, at) + 1
    return _newline(text) + text[start : _after(_INDENT, text, start)]


def _newline(text: str) -> str:
    first_line = text.partition("\n")[0]
    return "\r\n" if first_line.endswith("\r") else "\n"


def _indent_unit(text: str) -> str:
    first = re.match(r'\s*\{\s*\n([ \t]*)"', text)
    return first[1] if first else "  "


def _separators(text: str) -> tuple[str, str]:
    return (",", ":") if re.match(r'\s*\{"[^"]*":\S', text) else (", ", ": ")
