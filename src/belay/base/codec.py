"""Turn records into JSON by field name, and back again by their annotations.

A field that a stored record lacks takes its default, so adding one needs no migration.
"""

import json
from collections.abc import Callable, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin

Record = TypeVar("Record")
_Builder = Callable[[Any], Any]


def dumps(record: object) -> str:
    return json.dumps(plain(record), separators=(",", ":"))


def loads(kind: type[Record], text: str) -> Record:
    return cast(Record, _builder(cast(Any, kind))(json.loads(text)))


def plain(value: Any) -> Any:
    """Return *value* as JSON's own types, with each NamedTuple as an object."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, map(plain, value), strict=True))
    if isinstance(value, tuple | list | frozenset):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value


@cache
def _builder(kind: Any) -> _Builder:
    """Return the function that makes a *kind* from its plain form."""
    origin, arguments = get_origin(kind), get_args(kind)
    if hasattr(kind, "_fields"):
        return _record_builder(kind)
    if origin in (Union, UnionType) and len(arguments) == 2 and arguments[1] is NoneType:
        return lambda value: None if value is None else _builder(arguments[0])(value)
    if origin is frozenset or (origin is tuple and arguments[-1] is Ellipsis):
        return lambda items: origin(map(_builder(arguments[0]), items))
    if origin is tuple:
        return lambda items: tuple(_builder(part)(item) for part, item in zip(arguments, items, strict=True))
    if origin in (dict, Mapping):
        return lambda items: {key: _builder(arguments[1])(item) for key, item in items.items()}
    return lambda value: value


def _record_builder(kind: Any) -> _Builder:
    builders = {name: _builder(annotation) for name, annotation in kind.__annotations__.items()}
    return lambda fields: kind(**{name: builders[name](value) for name, value in fields.items() if name in builders})
