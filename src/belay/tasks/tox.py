"""The commands of the tox environments that are asked for by name."""

import os
import re
from collections.abc import Iterator
from configparser import ConfigParser, Error

from belay.shell.command import Command
from belay.shell.steps import Run
from belay.shell.unknown import UNKNOWN


def runs(command: Command) -> Iterator[Run]:
    options = command.split("-e -c --conf")
    path = command.scope.resolved(options.value("-c --conf") or command.scope.nearest("tox.ini"))
    sections = ConfigParser(interpolation=None, strict=False)
    try:
        sections.read_string(command.scope.read(path) or "")
    except Error:  # tox refuses it too
        return
    folder = os.path.dirname(path)
    for name in ",".join(options.values("-e")).split(","):
        for key in ("commands_pre", "commands", "commands_post"):
            text = sections.get(f"testenv:{name}", key, fallback="").replace("\\\n", " ")
            for line in filter(None, text.splitlines()):
                code = _filled(line.removeprefix("-"), folder)
                yield Run(code, f"tox -e {name}", folder, args=[], file=path, task=name, may_fail=line.startswith("-"))


def _filled(line: str, folder: str) -> str:
    line = re.sub(r"\{(?:toxinidir|tox_root)\}", lambda _: folder, line)
    line = re.sub(r"\{env_?python\}", "python", line)
    line = re.sub(r"\{posargs:?([^{}]*)\}", r"\1", line)
    return re.sub(r"\{[^{}]*\}", UNKNOWN, line)
