"""One of Claude Code's JSON files, edited as data by jsonpatch and as text side by side."""

import codecs
import copy
import json
from pathlib import Path
from typing import Any, NoReturn

import jsonpatch
from jsonpointer import JsonPointer

from belay.base.errors import BelayError
from belay.operations.install import json_text

Place = tuple[str | int, ...]
_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le"}  # the ones that Claude Code reads
_TYPE_NAMES: dict[type, str] = {dict: "an object", list: "an array"}


class Refusal(BelayError):
    """A file that belay will not edit."""

    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(f"{problem}.\nNothing was changed. {fix}, then run the command again.")
        self.problem = problem
        self.fix = fix


class Document:
    """*data* is the edited value, *patch* the RFC 6902 operations that made it, and *diff* the lines that differ."""

    def __init__(self, path: Path, content: bytes | None) -> None:
        self.path = path
        self.content = content
        self.patch: list[dict[str, Any]] = []
        self.diff: list[str] = []
        raw = content or b""
        self.bom = next(filter(raw.startswith, _BOMS), b"")
        self._encoding = _BOMS.get(self.bom, "utf-8")
        try:
            text = raw.removeprefix(self.bom).decode(self._encoding, "surrogateescape")
            if "\0" in text[:4]:
                raise Refusal(f"cannot read {path}: its encoding is one that Claude Code ignores", "Save it as UTF-8")
            self.is_blank = not text.strip()
            self._text = "{}\n" if self.is_blank else text
            self.data: dict[str, Any] = _parse(self._text)
        except json.JSONDecodeError as error:
            cause = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
            fix = "Correct it (Claude Code allows no comments or trailing commas)"
            raise Refusal(f"cannot read {path}: {cause}", fix) from None
        except (ValueError, RecursionError) as error:
            raise Refusal(f"cannot read {path}: {error}", "Correct it") from None
        self.require(dict)

    def get(self, *place: str | int) -> Any:
        return JsonPointer.from_parts(place).resolve(self.data, None)

    def require(self, kind: type, *place: str) -> None:
        """Create the container at *place* if it is missing, and refuse a value of another kind."""
        if place and place[-1] not in self.get(*place[:-1]):
            self._apply({"op": "add", "path": _pointer(place), "value": kind()}, shown=False)
        elif not isinstance(self.get(*place), kind):
            name = f'"{".".join(place)}"' if place else "its top level"
            raise Refusal(f"cannot edit {self.path}: {name} is not {_TYPE_NAMES[kind]}", "Correct it")

    def add(self, place: Place, value: Any) -> None:
        self._apply({"op": "add", "path": _pointer(place), "value": value})

    def remove(self, place: Place) -> None:
        self._apply({"op": "remove", "path": _pointer(place)})

    def update(self, place: Place, value: dict[str, Any]) -> None:
        """Turn the object at *place* into *value*, touching only the members that differ."""
        for operation in jsonpatch.make_patch(self.get(*place), value).patch:
            target = _pointer(place) + operation["path"]
            if operation["op"] == "move":
                source = _pointer(place) + operation["from"]
                moved = JsonPointer(source).resolve(self.data)
                self._apply({"op": "remove", "path": source})
                self._apply({"op": "add", "path": target, "value": moved})
            else:
                self._apply({**operation, "path": target})

    def edited(self) -> bytes | None:
        """Return the file's new bytes, once they are known to mean what jsonpatch made of the data."""
        if not self.patch:
            return self.content
        if _parse(self._text) != self.data:
            raise Refusal(f"cannot edit {self.path}: it has the same key twice", "Remove one of the two")
        return self.bom + self._text.encode(self._encoding, "surrogateescape")

    def _apply(self, operation: dict[str, Any], *, shown: bool = True) -> None:
        pointer = JsonPointer(operation["path"])
        if shown:
            self._show(operation, pointer)
        self.patch.append(operation)
        jsonpatch.apply_patch(self.data, [copy.deepcopy(operation)], in_place=True)
        if operation["op"] == "remove":
            self._text = json_text.remove(self._text, pointer.parts)
        elif operation["op"] == "add":
            self._text = json_text.add(self._text, pointer.parts, operation["value"])
        else:
            self._text = json_text.replace(self._text, pointer.parts, operation["value"])

    def _show(self, operation: dict[str, Any], pointer: JsonPointer) -> None:
        """Show values, never lines of the file: a line may also hold another server's secret."""
        self.diff.append(f"@ {operation['path']}")
        if operation["op"] != "add":
            self.diff += _diff_lines("-", pointer.resolve(self.data))
        if operation["op"] != "remove":
            self.diff += _diff_lines("+", operation["value"])


def _parse(text: str) -> Any:
    def refuse(constant: str) -> NoReturn:
        raise json.JSONDecodeError(f"{constant} is not JSON", text, text.find(constant))

    return json.loads(text, parse_constant=refuse)


def _pointer(place: Place) -> str:
    return str(JsonPointer.from_parts(place).path)


def _diff_lines(sign: str, value: Any) -> list[str]:
    """Write *value* as lines of a diff, without the values of its environment variables."""
    if isinstance(value, dict) and isinstance(value.get("env"), dict):
        value = value | {"env": dict.fromkeys(value["env"], "…")}
    text = json.dumps(value, indent=2, ensure_ascii=False)
    return [f"{sign} {line}" for line in text.split("\n")]
