"""Decide whether what a probe observed passes a check, by the rule of keyoku 2.18."""

import json
from collections.abc import Callable
from typing import Any, NoReturn

from belay.base.text import one_line
from belay.checks.operators import OPERATORS, WrongType, num, same, trim
from belay.checks.probe import Observation
from belay.model.check import Check


def expects_a_code(check: Check) -> bool:
    """Only such a check can pass when its probe reports a failure."""
    return check.path in ("exitCode", "status") and check.assertion["op"] == "eq"


def expects_success(check: Check) -> bool:
    """Say whether all that the check asks is that its command exits 0."""
    return check.path == "exitCode" and check.assertion["op"] == "eq" and same(check.assertion["value"], 0)


def reads_output(check: Check) -> bool:
    """Say whether the text of the output can change the verdict."""
    if check.probe.get("parse") in ("json", "number"):
        return not expects_a_code(check)
    return check.path not in ("exitCode", "status", "stderr", "error")


def failure(check: Check, seen: Observation, mask: Callable[[str], str]) -> str | None:
    """Return why the check fails, or None if it passes. Values are put through *mask* before they are quoted."""
    if seen.text is None:
        return seen.error
    if expects_a_code(check):
        return _wrong_code(check, seen)
    output, parse_error = _parsed(trim(seen.text), check.probe.get("parse", "auto"))
    error = seen.error or parse_error
    unmet = _unmet(check, {**seen.fields, "output": output, "error": error}, mask)
    if error and not unmet:
        return f"{error}, which fails the check although its assertion holds"
    return "; ".join(filter(None, [error, unmet])) or None


def _wrong_code(check: Check, seen: Observation) -> str | None:
    code, wanted = seen.fields[check.path], check.assertion["value"]
    if same(code, wanted):
        return None
    happened = f"exited {code}" if check.command else f"answered HTTP {code}"
    return happened if same(wanted, 0) else f"{happened}, expected {one_line(json.dumps(wanted), 40)}"


def _parsed(text: str, mode: str) -> tuple[object, str | None]:
    if mode == "text":
        return text, None
    if mode == "number":
        number = num(text)
        return (text, "the output is not a number") if number is None else (_tidy(number), None)
    try:
        return json.loads(text, parse_int=lambda digits: _tidy(float(digits)), parse_constant=_not_json), None
    except (ValueError, RecursionError):
        return text, "the output is not JSON" if mode == "json" else None


def _tidy(number: float) -> float:
    """JavaScript has only floats, but shows a whole one without a fraction."""
    return int(number) if number.is_integer() and abs(number) < 1e21 else number


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)


def _unmet(check: Check, result: dict[str, Any], mask: Callable[[str], str]) -> str | None:
    def show(value: object) -> str:
        return one_line(mask(json.dumps(value, ensure_ascii=False))[:1000], 80)

    op, value, path = check.assertion["op"], check.assertion.get("value"), one_line(check.path, 60)
    try:
        actual = _select(check.path, result)
        try:
            if OPERATORS[op](actual, value):
                return None
            expected = f"expected {op} {show(value)}" if "value" in check.assertion else f"expected {op}"
        except WrongType as needed:
            expected = f"but {op} needs {needed}"
        return f"{path} is {show(actual)}, {expected}{_hint(check, actual)}"
    except TimeoutError:
        return f"the pattern {show(value)} takes too long to match"
    except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
        return f"cannot evaluate {path}: {one_line(mask(str(error)))}"


def _select(path: str, result: dict[str, Any]) -> Any:
    if path in result:
        return result[path]
    import jmespath

    return jmespath.search(path, result)


def _hint(check: Check, actual: object) -> str:
    """Name the two slips that leave a check failing however good the work is."""
    op = check.assertion["op"]
    if check.path != "output" or "parse" in check.probe:
        return ""
    if check.command and op == "eq" and same(check.assertion["value"], 0) and num(actual) is None:
        return ' (to test the exit code, give the assertion path "exitCode")'
    if op in ("contains", "not_contains", "matches") and not isinstance(actual, str | list):
        return ' (to search the text, give the probe parse "text")'
    return ""
