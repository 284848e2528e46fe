"""Tell a check whose program is not there from one that ran and merely printed "not found"."""

import re

from belay.base.text import one_line
from belay.checks.operators import same
from belay.checks.process import SHELL_NAME
from belay.model.check import Check

_CANNOT_RUN = (126, 127)
_REASONS = {
    "not found": "not found",
    "command not found": "not found",
    "No such file or directory": "not found",
    "Permission denied": "not executable",
}
_LINE = rf"({SHELL_NAME}: )?.{{0,200}}?([^\s:'\u2018\u2019]{{1,200}}+)['\u2019]?: ({'|'.join(_REASONS)})$"
_HAS_FALLBACK = r"\|\||(?:^|[\s;&(])(?:if|until|while)\s"


def complaint(check: Check, exit_code: int, output: str) -> str | None:
    """Name the program that the check could not run, even in `pytets | tail`, which exits 0."""
    command, could_not_run = check.probe["run"], exit_code in _CANNOT_RUN
    if could_not_run:
        if check.path == "exitCode" and same(check.assertion.get("value"), exit_code):
            return None
    elif f"{SHELL_NAME}: " not in output or re.search(_HAS_FALLBACK, command):
        return None
    for line in output.splitlines():
        if line.endswith(tuple(_REASONS)) and (match := re.match(_LINE, line)):
            signed, name, reason = match.groups()
            # Any one sign can mislead: a test may print such a line, and a script may exit 127 half-way.
            if bool(signed) + could_not_run + _is_run_by(command, name) >= 2:
                return f"{one_line(name)}: {_REASONS[reason]}"
    return None


def _is_run_by(command: str, name: str) -> bool:
    """Say whether *name* is a word of *command*, other than the target of a redirection or of cd."""
    words = re.findall(r"[<>]|[^\s;&|()<>`'\"]+", command)
    return any(
        word == name and before not in ("<", ">", "cd") for before, word in zip(["", *words], words, strict=False)
    )
