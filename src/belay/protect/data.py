"""Compare golden files, scripts and code that no parser here can read."""

import json
import re

from belay.protect import tree
from belay.protect.calls import simple_commands

_OTHER_CODE = r"\.(?:sh|bash|bats|rb|c|cc|cpp|h|cs|kt|scala|swift|php|exs?|dart|lua|pl|feature)$"
_SNAPSHOT_ENTRY = r"(?m)^(?=exports\[|# name: )"
_WAY_OUT = r"(?i)\b(?:skip\w*|xfail|xit|only|pending|ignore|disabled|exit|return)\b"


def data_loss(path: str, old: bytes, new: bytes) -> str | None:
    """A snapshot file may gain entries and a list of cases may gain rows. Any other change is to what is expected."""
    if b"\0" in old + new:
        return "the file was changed"
    before, after = tree.decode(old), tree.decode(new)
    if re.search(_OTHER_CODE, path):
        return line_loss(before, after)
    if before == after or set(_entries(path, before)) <= set(_entries(path, after)):
        return None
    return "the expected data was changed"


def line_loss(old: str, new: str) -> str | None:
    """Every line must remain, in order, and no new one may look like a way out."""
    wanted = _lines(old)[::-1]
    for line in _lines(new):
        if wanted and line == wanted[-1]:
            wanted.pop()
        elif re.search(_WAY_OUT, line) and (wanted or not line.startswith("return")):
            return f"a new line may skip tests: {line}"
    return f"a line was changed or removed: {wanted[-1]}" if wanted else None


def script_loss(old: str, new: str) -> str | None:
    """Even a line added at the end can hide a failure, so only comments and layout are free."""

    def spelled(script: str) -> tuple[list[list[str]], list[str]]:
        return list(simple_commands(script)), re.findall(r"[|&]+", " ".join(_lines(script)))

    return None if spelled(old) == spelled(new) else "the script that a check runs was changed"


def _lines(text: str) -> list[str]:
    lines = (" ".join(line.split()) for line in text.splitlines())
    return [line for line in lines if line and not line.startswith(("# ", "//"))]


def _entries(path: str, text: str) -> list[str]:
    name = path.rpartition("/")[2]
    lists_cases = re.search(r"case|example|vector", name)
    if name.endswith((".snap", ".ambr")):
        return [entry.strip() for entry in re.split(_SNAPSHOT_ENTRY, text)]
    if name.endswith(".json"):
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            return [text]
        return [
            json.dumps(row, sort_keys=True) for row in (value if lists_cases and isinstance(value, list) else [value])
        ]
    return text.splitlines() if lists_cases and name.endswith((".jsonl", ".csv", ".tsv")) else [text]
