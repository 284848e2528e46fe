"""The commands that change the shell itself, and the tests that choose a branch."""

import operator
import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from belay.shell.command import Command
from belay.shell.unknown import UNKNOWN, known

# Whether a command succeeds. None means that only running it would tell.
Status = bool | None

# A variable that is set while the shell stops at the use of an unset one.
NO_UNSET = "set -u"
# And one that holds the name of the variable that the last `cd` was given, as in `cd "$FOLDER"`.
LAST_CD = "last cd"

_COMPARISONS = {"-eq": operator.eq, "-ne": operator.ne, "-gt": operator.gt, "-lt": operator.lt, "-ge": operator.ge}


def holds(words: list[str]) -> Status:
    """Decide a test of strings or numbers. One side is enough to make `-o` true, or `-a` false."""
    for signs, decisive in ((("-o", "||"), True), (("-a", "&&"), False)):
        at = next((at for at, word in enumerate(words) if at > 1 and word in signs), 0)
        if at and "(" not in words and len(words) < 30:
            sides = holds(words[:at]), holds(words[at + 1 :])
            return decisive if decisive in sides else None if None in sides else not decisive
    if not all(map(known, words)):
        return None
    match words:
        case ["-n", text]:
            return text != ""
        case ["-z", text]:
            return text == ""
        case [text, "=" | "==" | "!=" as sign, pattern] if len(text + pattern) < 500:
            return fnmatchcase(text, pattern) == (sign != "!=")
        case [left, sign, right] if sign in _COMPARISONS and all(n.isdecimal() and len(n) < 20 for n in (left, right)):
            return bool(_COMPARISONS[sign](int(left), int(right)))
    return None


def _cd(command: Command) -> None:
    scope = command.scope
    target = [*command.split().operands, scope.get("HOME")][0]
    if command.program == "pushd":
        scope.pushed += (scope.cwd,)
    previous = scope.cwd
    scope.cwd = (scope.get("OLDPWD") or UNKNOWN) if target == "-" else os.path.normpath(scope.path(target))
    scope.variables["OLDPWD"] = [previous]
    scope.variables[LAST_CD] = re.findall(r'^cd "?\$\{?([A-Za-z_]\w*)\}?"?$', command.source)


def _popd(command: Command) -> None:
    scope = command.scope
    if scope.pushed:
        scope.cwd, scope.pushed = scope.pushed[-1], scope.pushed[:-1]


def _read(command: Command) -> None:
    names = command.split("-d -n -N -p -t -u").operands or ["REPLY"]
    if command.program != "read":
        command.scope.variables[names[-1]] = command.stdin.splitlines()[:1000] or [UNKNOWN]
        command.scope.doubted.add(names[-1])
        return
    line = command.stdin.partition("\n")[0].strip() or UNKNOWN
    values = line.split(maxsplit=len(names) - 1)
    for at, name in enumerate(names):
        command.scope.variables[name] = values[at : at + 1] or [UNKNOWN]
        command.scope.doubted.add(name)


def _getopts(command: Command) -> Status:
    command.scope.variables.update({name: [UNKNOWN] for name in [*command.args[1:2], "OPTARG"]})
    return None if any(arg.startswith("-") or not known(arg) for arg in command.scope.args) else False


def _shift(command: Command) -> None:
    scope, count = command.scope, "".join(command.args) or "1"
    if not count.isdecimal() or len(count) > 3:
        # After `getopts`, an option's value may be left in front.
        scope.args_doubted |= any(arg.startswith("-") for arg in scope.args)
        scope.args = [arg for arg in scope.args if not arg.startswith("-")]
    elif scope.args != [UNKNOWN]:
        scope.args = scope.args[int(count) :]


def _set(command: Command) -> None:
    if command.has("-u") or "nounset" in command.args:
        command.scope.variables[NO_UNSET] = ["on"]
    if "--" in command.args:
        command.scope.args = command.args[command.args.index("--") + 1 :]


def _alias(command: Command) -> None:
    for name, _, value in (arg.partition("=") for arg in command.args):
        command.scope.variables[f"alias {name}"] = [value]


BUILTINS: dict[str, Callable[[Command], Status]] = {
    "cd": _cd,
    "pushd": _cd,
    "popd": _popd,
    "read": _read,
    "mapfile": _read,
    "readarray": _read,
    "getopts": _getopts,
    "shift": _shift,
    "set": _set,
    "alias": _alias,
    "[": lambda command: holds(command.args[:-1]),
    "test": lambda command: holds(command.args),
    "true": lambda command: True,
    ":": lambda command: True,
    "false": lambda command: False,
}
