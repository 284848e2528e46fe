"""keyoku's 22 assertion operators, with the JavaScript notions of number, string and sameness that they rest on."""

import math
import operator
import re
from collections.abc import Callable, Iterable
from typing import Any

from belay.base import jsregex

MATCH_TIMEOUT_S = 1
_NUMBER = r"(?P<decimal>[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[+-]?[0-9]++)?)|0x[0-9a-f]++|0o[0-7]++|0b[01]++"
_SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))

Operator = Callable[[Any, Any], bool]


class WrongType(Exception):
    """The operator does not apply to the value found. The message names what it needs."""


def trim(text: str) -> str:
    return text.strip(_SPACE)


def num(value: object) -> float | None:
    """The finite number that *value* stands for, if any."""
    if isinstance(value, str) and (match := re.fullmatch(_NUMBER, trim(value), re.IGNORECASE)):
        value = float(match[0]) if match["decimal"] else int(match[0], 0)
    try:
        return float(value) if isinstance(value, int | float) and math.isfinite(value) else None
    except OverflowError:
        return None


def same(left: object, right: object) -> bool:
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(value, right[key]) for key, value in left.items())
    if isinstance(left, list | dict) and isinstance(right, list | dict):
        return not left and not right
    if type(left) is type(right) and not isinstance(left, int):  # JavaScript rounds a long integer to a float
        return left == right
    return num(left) is not None and num(left) == num(right)


def js_string(value: object) -> str:
    """What JavaScript's String() makes of a JSON value."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case float() if value == 0 or 1e-6 <= abs(value) < 1e21:
            from decimal import Decimal

            return format(Decimal(repr(value + 0.0)), "f").removesuffix(".0")
        case float():
            return repr(value).replace("e-0", "e-")
        case list():
            return ",".join("" if item is None else js_string(item) for item in value)
        case dict():
            return "[object Object]"
    return str(value)


def _compare(holds: Operator) -> Operator:
    def test(actual: Any, value: Any) -> bool:
        if num(actual) is None or num(value) is None:
            raise WrongType("a number")
        return holds(num(actual), num(value))

    return test


def _contains(actual: Any, value: Any) -> bool:
    if isinstance(actual, str):
        return js_string(value) in actual
    if isinstance(actual, list):
        return any(same(item, value) for item in actual)
    raise WrongType("a string or an array")


def _matches(actual: Any, value: Any) -> bool:
    if not isinstance(actual, str):
        raise WrongType("a string")
    return jsregex.search(js_string(value), actual, timeout_s=MATCH_TIMEOUT_S)


def _truthy(actual: Any, _value: Any) -> bool:
    return isinstance(actual, list | dict) or bool(actual)


def _length(test: Operator) -> Operator:
    def test_length(actual: Any, value: Any) -> bool:
        if isinstance(actual, str):
            return test(len(actual.encode("utf-16-le", "surrogatepass")) // 2, value)
        if isinstance(actual, list | dict):
            return test(len(actual), value)
        raise WrongType("a string, an array or an object")

    return test_length


def _elements(combine: Callable[[Iterable[bool]], bool], test: Operator) -> Operator:
    def test_elements(actual: Any, value: Any) -> bool:
        if not isinstance(actual, list):
            raise WrongType("an array")
        return combine((test is same or num(item) is not None) and test(item, value) for item in actual)

    return test_elements


def _negated(test: Operator) -> Operator:
    return lambda actual, value: not test(actual, value)


_gte, _lte = _compare(operator.ge), _compare(operator.le)

OPERATORS: dict[str, Operator] = {
    "eq": same,
    "ne": _negated(same),
    "gt": _compare(operator.gt),
    "gte": _gte,
    "lt": _compare(operator.lt),
    "lte": _lte,
    "contains": _contains,
    "not_contains": _negated(_contains),
    "matches": _matches,
    "exists": lambda actual, _value: actual is not None,
    "not_exists": lambda actual, _value: actual is None,
    "truthy": _truthy,
    "falsy": _negated(_truthy),
    "len_eq": _length(_compare(operator.eq)),
    "len_gte": _length(_gte),
    "len_lte": _length(_lte),
    "all_eq": _elements(all, same),
    "all_gte": _elements(all, _gte),
    "all_lte": _elements(all, _lte),
    "any_eq": _elements(any, same),
    "any_gte": _elements(any, _gte),
    "any_lte": _elements(any, _lte),
}
WITHOUT_VALUE = {"exists", "not_exists", "truthy", "falsy"}
NUMERIC = {"len_eq", *(name for name in OPERATORS if name.endswith(("gt", "gte", "lt", "lte")))}
