"""Write belay.toml, or add to it the checks that it has never offered."""

import json
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import tomlkit
from tomlkit.items import AoT

from belay.base import jsonish
from belay.base.errors import BelayError
from belay.project import settings
from belay.project.detect import candidates, choice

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
_BYTE_ORDER_MARK = "\ufeff"
_OFFERED = "# belay init has offered these, and will not add them again: "


class Outcome(NamedTuple):
    """*checks* describes all of the file's checks, of which *added* are new."""

    path: Path
    created: bool
    added: list[choice.Check]
    checks: list[str]
    left_out: list[choice.LeftOut]
    missing_programs: list[str]


def write(root: Path) -> Outcome:
    """Write or extend the belay.toml in *root*.

    Everything that the user wrote is kept, and a check that they removed or reworded never comes back.
    """
    path = root / settings.NAME
    created = not path.exists()
    text = _TEMPLATE if created else settings.read(path)
    probes = [criterion["probe"] for criterion in settings.parse(path, text).criteria]
    present = [probe["run"] for probe in probes if "run" in probe]
    offered = _offered(text)
    found = choice.choose(root, besides=[*present, *offered])
    added = [check.command for check in found.checks]
    if added or created:
        text = _with_checks(text, added, [*offered, *added])
    checks = [criterion["description"] for criterion in settings.parse(path, text).criteria]
    if added or created:
        try:
            path.write_bytes(text.encode())
        except OSError as error:
            raise BelayError(f"cannot write {path}: {error.strerror}. Put that right, then try again.") from error
    return Outcome(path, created, found.checks, checks, found.left_out, _missing_programs(added))


def _missing_programs(commands: list[str]) -> list[str]:
    """Return the programs that *commands* start with and that are not on PATH. Arming would refuse those checks."""
    missing = []
    for command in commands:
        words = candidates.split_folder(command)[1].split()
        program = next((word for word in words if "=" not in word), "")
        if re.fullmatch(r"[\w.-]+", program) and not shutil.which(program):
            missing.append(program)
    return sorted(set(missing))


def _offered(text: str) -> list[str]:
    lists = [jsonish.parse(line.encode()) for line in re.findall(f"{_OFFERED}(.*)", text)]
    return [str(command) for commands in lists for command in jsonish.items(commands)]


def _with_checks(text: str, added: list[str], offered: list[str]) -> str:
    mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
    line_end = "\r\n" if "\r\n" in text else "\n"
    document = tomlkit.parse(text.removeprefix(mark).replace(line_end, "\n"))
    checks = document.setdefault("checks", tomlkit.array())
    as_tables = isinstance(checks, AoT)
    if not checks and not as_tables:
        checks.multiline(True)
    for command in added:
        checks.append({"run": command} if as_tables else command)
    body = re.sub(f"(?m)^{_OFFERED}.*\n?", "", document.as_string())
    body = body.rstrip("\n") + "\n"
    if offered:
        body += f"\n{_OFFERED}{json.dumps(offered)}\n"
    return mark + body.replace("\n", line_end)
