"""Read a `find` or `fd` command: which paths it would meet, and what it would do to them."""

from itertools import takewhile
from typing import NamedTuple

from belay.shell.command import Command
from belay.shell.unknown import NAME

_NARROWS = """-name -iname -path -ipath -wholename -regex -iregex -empty -size -mtime -mmin -atime -amin -ctime -cmin
    -newer -newermt -user -perm -lname -xtype -inum -samefile l"""
_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_FD_RUNS = ("-x", "-X", "--exec", "--exec-batch")
_FD_VALUED = "-e --extension -t --type -E --exclude -d --max-depth -S --size --changed-within --changed-before"


class Search(NamedTuple):
    paths: list[str]
    actions: list[list[str]]  # commands, in which `{}` stands for a path


def found_by(command: Command) -> Search:
    return _fd(command) if command.program.startswith("fd") else _find(command.args)


def _find(args: list[str]) -> Search:
    args = args[1:] if args[:1] in (["-L"], ["-H"], ["-P"], ["-E"]) else args
    folders = list(takewhile(lambda arg: not arg.startswith("-") and arg not in ("(", "!"), args))
    tests, actions = [], []
    rest = iter(args[len(folders) :])
    for arg in rest:
        if arg in _RUNS:
            actions.append(list(takewhile(lambda word: word not in (";", "+"), rest)))
        elif arg == "-delete":
            actions.append(["rm", "-r", "{}"])
        else:
            tests.append(arg)
    return Search([f"{folder}/{_name(tests)}" for folder in folders or ["."]], actions)


def _name(tests: list[str]) -> str:
    if tests[:-1].count("-name") == 1 and set(tests).isdisjoint(("-o", "-or", "-not", "!")):
        pattern = tests[tests.index("-name") + 1]
        return pattern if pattern == "*" else pattern.replace("*", NAME)
    return "*" if set(tests).isdisjoint(_NARROWS.split()) else NAME


def _fd(command: Command) -> Search:
    search = list(takewhile(lambda arg: arg not in _FD_RUNS, command.argv))
    action = command.argv[len(search) + 1 :]
    folders = command._replace(argv=search).split(_FD_VALUED).operands[1:]
    actions = [action if "{}" in action else [*action, "{}"]] if action else []
    return Search([f"{folder}/{NAME}" for folder in folders or ["."]], actions)
