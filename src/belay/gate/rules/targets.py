"""Pick out of a command's words the paths that it would change."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import islice

from belay.gate.rules.sending import RSYNC_VALUED
from belay.shell.command import Command
from belay.shell.site import is_pattern
from belay.shell.unknown import NAME, known

_MAX_COPIED = 500
_KEEPS_OLD = "-n --no-clobber -b --backup --ignore-existing"

Paths = Callable[[Command], list[str]]


def operands(valued: str = "", *, needs: str = "", unless: str = "") -> Paths:
    def paths(command: Command) -> list[str]:
        options = command.split(valued)
        return options.operands if (not needs or options.has(needs)) and not options.has(unless) else []

    return paths


def values(flags: str, valued: str = "") -> Paths:
    return lambda command: command.split(valued or flags).values(flags)


def destinations(command: Command) -> list[str]:
    """Return every path that a copy or a move may write to, whether or not it exists."""
    sources, target = _copied(command)
    if not sources:
        return []
    names = ["*" if source.endswith(("/", "/.")) else os.path.basename(source) for source in sources]
    return [target, *(f"{target}/{name}" for name in names)]


def overwritten(command: Command) -> list[str]:
    """Return the files that a copy or a move would replace, as far as its sources can be listed."""
    sources, target = _copied(command)
    if not sources or command.has(_KEEPS_OLD) or (command.program == "ln" and not command.has("-f --force")):
        return []
    scope = command.scope
    if scope.machine != "here" or not os.path.isdir(scope.path(target)):
        return [target]
    return list(islice((path for source in sources for path in _landing(command, source, target)), _MAX_COPIED))


def _copied(command: Command) -> tuple[list[str], str]:
    """Return the sources and the target of a copy. One to another machine has no sources."""
    options = command.split(RSYNC_VALUED if command.program == "rsync" else "-t --target-directory -m -o -g -S")
    *sources, target = options.operands + options.values("-t --target-directory") or [""]
    return ([], "") if re.match(r"[^/]*:", target) else (sources, target)


def _landing(command: Command, source: str, folder: str) -> Iterator[str]:
    """Yield the files that *source* would meet in *folder*. Only folders that both sides have are entered."""
    site = command.scope.site
    if source.endswith("/.") or (source.endswith("/") and command.program == "rsync"):
        source = f"{source.rstrip('.')}*"
    path = command.scope.path(source).rstrip("/")
    for match in site.matching(path) if is_pattern(path) else [path]:
        target = os.path.join(folder, os.path.basename(match))
        if os.path.isdir(match) and os.path.isdir(command.scope.path(target)):
            yield from _landing(command, f"{match}/.", target)
        elif known(target) and os.path.lexists(command.scope.path(target)):
            yield target


def written_by_dd(command: Command) -> list[str]:
    """bash expands a `~` after the equals sign too."""
    paths = [arg.removeprefix("of=") for arg in command.args if arg.startswith("of=")]
    return [command.scope.get("HOME") + path[1:] if path.startswith("~/") else path for path in paths]


def edited_in_place(command: Command) -> list[str]:
    """Unless a flag gives the script, the first operand is the script and no file."""
    options = command.split("-e --expression -f --file")
    if not options.has("-i --in-place --inplace"):
        return []
    words = [operand for operand in options.operands if operand]  # BSD's sed takes `-i ''`
    return words if options.has("-e --expression -f --file") else words[1:]


def global_git_config(command: Command) -> list[str]:
    args = command.after("config")
    if args is None or not command.has("--global") or command.scope.get("GIT_CONFIG_GLOBAL"):
        return []
    words = [arg for arg in args if not arg.startswith("-")]
    reads = words[:1] in (["get"], ["list"]) or any(arg.startswith("--get") for arg in args)
    writes = len(words) > 1 or command.has("--unset --unset-all --remove-section")
    return [f"{command.scope.get('HOME')}/.gitconfig"] if writes and not reads else []


def removed_by_git(command: Command) -> list[str]:
    args = command.after("rm")
    if args is None or command.has("--cached -n"):
        return []
    folder = command.split("-C -c", stop=True).value("-C")
    return [os.path.join(folder, path) for path in command._replace(argv=["git", *args]).split().operands]


def mirrored(command: Command) -> list[str]:
    """`rsync --delete` empties the folder that it fills: the target itself if the source ends in a slash."""
    options = command.split(RSYNC_VALUED)
    if len(options.operands) < 2 or options.has("-n"):
        return []
    *sources, target = options.operands
    paths = [f"{source}/{NAME}" for source in sources] if options.has("--remove-source-files") else []
    if any(name.startswith("--del") and name != "--delay-updates" for name, _ in options.flags):
        paths += [f"{target}/{os.path.basename(source)}" for source in sources]
    return [path for path in paths if not re.match(r"[^/]*:", path)]


def archived(command: Command) -> list[str]:
    options = command._replace(argv=["tar", "-" + command.args[0].removeprefix("-"), *command.args[1:]]).split("-f -C")
    return [os.path.join(options.value("-C"), path) for path in options.operands]


def database(command: Command) -> list[str]:
    files = command.split("-cmd -separator").operands
    changes = r"(?i)\b(?:insert|update|delete|drop|alter|create|replace|vacuum)\s|\.(?:read|import|restore)\b"
    writes = re.search(changes, " ".join([*command.args, command.stdin])) and "-readonly" not in command.args
    return [path.removeprefix("file:").partition("?")[0] for path in files[:1]] if writes else []
