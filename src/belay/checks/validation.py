"""Read one criterion, and refuse what is malformed or could never pass."""

import json
import re
from collections.abc import Callable, Collection
from typing import Any, NoReturn
from urllib.parse import urlsplit

from belay.base import jsregex
from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.checks import operators

MAX_BYTES = 100_000
MAX_TIMEOUT_MS = 12 * 3600 * 1000

Field = tuple[str, Callable[[Any], object]]  # what it must be, and the test for that


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def _is_url(value: Any) -> bool:
    try:
        url = urlsplit(value) if _is_text(value) else urlsplit("")
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0 and "@" not in url.netloc
    except ValueError:
        return False


def _are_headers(value: Any) -> bool:
    return isinstance(value, dict) and all(
        re.fullmatch(r"[!#-'*+.^`|~\w-]+", name, re.ASCII)
        and isinstance(text, str)
        and re.fullmatch(r"[\t -~\xa0-\xff]*", text)
        for name, text in value.items()
    )


def _one_of(*choices: str) -> Field:
    return f"one of {', '.join(choices)}", lambda value: value in choices


_TEXT: Field = ("a non-empty string", _is_text)
_STRING: Field = ("a string", lambda value: isinstance(value, str))
_OBJECT: Field = ("an object", lambda value: isinstance(value, dict))
_EVERY_PROBE: dict[str, Field] = {
    "kind": _one_of("command", "http", "mcp"),
    "parse": _one_of("auto", "text", "json", "number"),
    "timeoutMs": (
        f"a whole number of milliseconds from 1 to {MAX_TIMEOUT_MS} (12 hours)",
        lambda value: type(value) in (int, float) and 1 <= value <= MAX_TIMEOUT_MS and value % 1 == 0,
    ),
}
_PROBES: dict[str, dict[str, Field]] = {
    "command": {"run": ("a shell command", _is_text), "cwd": _TEXT, "junit": _TEXT},
    "http": {
        "url": ("an http:// or https:// URL with no user name or password", _is_url),
        "method": _one_of("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"),
        "headers": ("an object of header names and one-line strings", _are_headers),
        "body": _STRING,
    },
    "mcp": {"connector": _TEXT, "tool": _TEXT, "args": _OBJECT},
}
_CRITERION = {"description": _TEXT, "probe": _OBJECT, "assert": _OBJECT}
_ASSERTION = {"op": _one_of(*operators.OPERATORS), "path": _STRING}
_REQUIRED = {*_CRITERION, "kind", "run", "url", "connector", "tool", "op"}
_RESULT_FIELDS = {
    "command": ("output", "exitCode", "stderr", "error"),
    "http": ("output", "status", "error"),
    "mcp": ("output", "error"),
}


def read_criterion(criterion: object, at: str) -> tuple[str, dict[str, Any], dict[str, Any]]:
    """Return the description, probe and assertion, in the form that works on both engines."""
    try:
        size = len(json.dumps(criterion, allow_nan=False, ensure_ascii=False).encode())
    except (TypeError, ValueError, RecursionError):
        _refuse(at, "must be plain JSON in valid Unicode")
    if size > MAX_BYTES:
        _refuse(at, f"is larger than {MAX_BYTES // 1000} KB. Put a long command in a script")
    if not isinstance(criterion, dict):
        _refuse(at, "must be an object with a description, a probe and an assert")
    description, given_probe, given_assertion = _fields(criterion, _CRITERION, at).values()
    probe = _probe(given_probe, f"{at}.probe")
    assertion = _assertion(given_assertion, f"{at}.assert")
    if "run" in probe and given_probe.get("run") is None and "parse" not in probe and _is_bare_zero(assertion):
        assertion["path"] = "exitCode"  # `command` with a pathless `eq 0` is the short way to write "exits 0"
    if assertion.get("path"):
        _refuse_bad_path(assertion["path"], _RESULT_FIELDS[probe["kind"]], f"{at}.assert.path")
    _refuse_hopeless(assertion, f"{at}.assert.op")
    return description, probe, assertion


def _is_bare_zero(assertion: dict[str, Any]) -> bool:
    return not assertion.get("path") and assertion["op"] == "eq" and operators.same(assertion["value"], 0)


def _refuse(field: str, problem: str) -> NoReturn:
    raise BelayError(f"{field} {problem}.", field=field)


def _fields(given: dict[str, Any], wanted: dict[str, Field], at: str) -> dict[str, Any]:
    """Keep the wanted fields. A value is never quoted in a refusal, as it may hold a secret."""
    for name, (what, accepts) in wanted.items():
        if given.get(name) is None and name in _REQUIRED:
            _refuse(f"{at}.{name}", f"is missing: it must be {what}")
        if given.get(name) is not None and not accepts(given[name]):
            _refuse(f"{at}.{name}", f"must be {what}")
    return {name: given[name] for name in wanted if given.get(name) is not None}


def _refuse_typos(given: dict[str, Any], known: Collection[str], at: str) -> None:
    """Unknown keys are dropped, as keyoku drops them, but a misspelt one would silently change the check."""
    for name in sorted(given.keys() - known):
        from difflib import get_close_matches

        for meant in get_close_matches(name, [field for field in known if field not in given], cutoff=0.75):
            _refuse(f"{at}.{one_line(name, 40)}", f"is not a field. Write {meant}")


def _probe(given: dict[str, Any], at: str) -> dict[str, Any]:
    probe = _fields(given, _EVERY_PROBE, at)
    own_fields = _PROBES[probe["kind"]]
    if given.get("run") is None:
        given = given | {"run": given.get("command")}
    probe |= _fields(given, own_fields, at)
    _refuse_typos(given, [*_EVERY_PROBE, *own_fields], at)
    if probe.get("body") and probe.get("method", "GET") in ("GET", "HEAD"):
        _refuse(f"{at}.body", "needs a method that sends one, such as POST")
    return probe


def _assertion(given: dict[str, Any], at: str) -> dict[str, Any]:
    assertion = _fields(given, _ASSERTION, at)
    _refuse_typos(given, [*_ASSERTION, "value"], at)
    op = assertion["op"]
    if op in operators.WITHOUT_VALUE:
        return assertion
    if "value" not in given:
        _refuse(f"{at}.value", f"is missing: {op} needs something to compare with")
    if op in operators.NUMERIC and operators.num(given["value"]) is None:
        _refuse(f"{at}.value", f"must be a number for {op}")
    if op == "matches":
        try:
            jsregex.search(operators.js_string(given["value"]), "")
        except (jsregex.BadPattern, TimeoutError) as error:
            _refuse(f"{at}.value", f"is not a usable JavaScript regular expression: {one_line(str(error))}")
    return assertion | {"value": given["value"]}


def _refuse_bad_path(path: str, fields: tuple[str, ...], at: str) -> None:
    root = re.match(r"([A-Za-z_]\w*)(?:[.\[]|\Z)", path)
    if root and root[1] not in fields:
        _refuse(at, f"must start from one of {', '.join(fields)}. For a field of the output, write output.NAME")
    if path in fields:
        return
    import jmespath
    from jmespath.functions import Functions

    try:
        nodes: list[Any] = [jmespath.compile(path).parsed]
    except (ValueError, RecursionError):
        _refuse(at, "is not valid JMESPath. Examples: output.status, output.items[*].n, length(output)")
    for node in nodes:
        if node["type"] == "function_expression" and not hasattr(Functions, f"_func_{node['value']}"):
            _refuse(at, f"calls {one_line(node['value'], 40)}(), which JMESPath does not have")
        nodes += [child for child in node["children"] if isinstance(child, dict)]


def _refuse_hopeless(assertion: dict[str, Any], at: str) -> None:
    """A probe that fails can pass only by `eq`, so any other test of its code must hold for a success."""
    path, op = assertion.get("path", ""), assertion["op"]
    successes = {"exitCode": range(1), "status": range(200, 300)}.get(path)
    if op == "eq" or not successes:
        return
    try:
        hopeful = any(operators.OPERATORS[op](code, assertion.get("value")) for code in successes)
    except operators.WrongType:
        hopeful = False
    if not hopeful:
        _refuse(at, f"can never pass: only eq accepts a failing {path}. Use eq with the number that you expect")
