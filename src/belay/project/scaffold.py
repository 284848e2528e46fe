"""Write belay.toml, or add to it the checks that it has never offered."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import tomlkit
from tomlkit.items import AoT

from belay.base.errors import BelayError
from belay.project import detect, settings

_TEMPLATE = """\
# What /belay-loop uses in this project. Nothing here runs until you arm a loop.

# A loop ends when every check exits 0. An entry can also be a table:
#   { run = "make e2e", timeout = "20m", description = "browser tests" }
checks = []

# Tests and their configuration are already protected. Name other files that the agent must leave alone:
# protect = ["schema/*.sql"]

# Commands that the gate should also send to you, as regular expressions:
# ask_patterns = ['make deploy']
"""
_OFFERED = "# belay init has offered these, and will not add them again: "


class Outcome(NamedTuple):
    path: Path
    created: bool
    added: list[str]
    checks: list[str]


def write(root: Path) -> Outcome:
    """Keep everything that the user wrote, and never bring back a check that they removed or reworded."""
    path = root / settings.NAME
    created = not path.exists()
    text = _TEMPLATE if created else settings.read(path)
    present = [criterion["probe"].get("run") for criterion in settings.parse(path, text).criteria]
    offered = _offered(text)
    found = [command for command in detect.commands(root) if command not in offered]
    added = [command for command in found if not any(_covers(line, command) for line in present if line)]
    if added or created:
        text = _with_checks(text, added, [*offered, *found])
    checks = [criterion["description"] for criterion in settings.parse(path, text).criteria]
    if added or created:
        try:
            path.write_bytes(text.encode())
        except OSError as error:
            raise BelayError(f"cannot write {path}: {error.strerror}. Put that right, then try again.") from error
    return Outcome(path, created, added, checks)


def _offered(text: str) -> list[str]:
    return [command for line in re.findall(f"{_OFFERED}(.*)", text) for command in re.findall(r'"([^"]*)"', line)]


def _covers(line: str, command: str) -> bool:
    """`pytest tests/unit` is the user's own version of `uv run pytest -q`."""
    words = re.findall(r"(?<![\w-])\w[\w-]*", re.sub(r"^(?:\w+ run |\.?venv/bin/)", "", command))
    return set(words) <= set(re.findall(r"[\w-]+", line))


def _with_checks(text: str, added: list[str], offered: list[str]) -> str:
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    line_end = "\r\n" if "\r\n" in text else "\n"
    document = tomlkit.parse(text.removeprefix(mark).replace(line_end, "\n"))
    checks = document.setdefault("checks", tomlkit.array())
    if not checks and not isinstance(checks, AoT):
        checks.multiline(True)
    for command in added:
        checks.append({"run": command} if isinstance(checks, AoT) else command)
    body = re.sub(f"(?m)^{_OFFERED}.*\n?", "", document.as_string()).rstrip("\n") + "\n"
    note = f"\n{_OFFERED}{json.dumps(offered)}\n" if offered else ""
    return mark + (body + note).replace("\n", line_end)
