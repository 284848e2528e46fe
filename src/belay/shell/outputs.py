"""What a command would print, so that pipes, substitutions and written files can be followed."""

import os
import re
from collections.abc import Callable

from belay.shell.command import Command
from belay.shell.finder import found_by
from belay.shell.http_clients import download
from belay.shell.limits import LimitError
from belay.shell.unknown import DOWNLOAD, NAME, SETUP, UNKNOWN
from belay.shell.words import joined, unescape

_PROCESS_TABLE = f"{UNKNOWN}ps"
# `eval "$(pyenv init -)"` and its kind only set up the shell.
_SETUP_PROGRAMS = "ssh-agent dircolors lesspipe dbus-launch keychain register-python-argcomplete gpg-agent luarocks"
_SETUP_VERBS = """init env shellenv hook shell-hook shell.bash completion completions activate export docker-env
    virtualenv-init export-credentials --bash --zsh"""


def output(command: Command) -> str:
    if command.program in _PRINTERS:
        return _PRINTERS[command.program](command)
    if command.program in _SETUP_PROGRAMS.split() or not set(command.args[:3]).isdisjoint(_SETUP_VERBS.split()):
        return SETUP
    return DOWNLOAD if DOWNLOAD in command.stdin else UNKNOWN


def printed(command: Command, word: str, *, missing: str = UNKNOWN) -> str:
    """Return what `cat` would print for the file *word*."""
    try:
        text = command.contents(word)
    except LimitError:  # printing a large file is harmless, and running what is unknown asks anyway
        return UNKNOWN
    if text is None:
        return SETUP if _is_settings(word) else missing
    return text


def _echo(command: Command) -> str:
    flagged = command.args[:1] in (["-e"], ["-n"], ["-ne"], ["-en"])
    return unescape(" ".join(command.args[flagged:])) + "\n"


def _printf(command: Command) -> str:
    form, *values = command.split(stop=True).operands or [""]
    pieces = re.split(r"%[-\d.]*[sbdq]", unescape(form))
    slots = len(pieces) - 1
    rounds = [values[at : at + slots] for at in range(0, len(values), slots)] if slots and values else [[]]
    return joined(piece + "".join(given[at : at + 1]) for given in rounds for at, piece in enumerate(pieces))


def _cat(command: Command) -> str:
    return joined(printed(command, word) for word in command.split().operands or ["-"])


def _tee(command: Command) -> str:
    for word in command.split().operands:
        command.scope.write(word, command.stdin)
    return command.stdin


def _copy(command: Command) -> str:
    operands = command.split().operands
    if len(operands) == 2 and command.scope.wrote(operands[0]):
        command.scope.write(operands[1], command.scope.read(operands[0]) or "")
    return ""


def _grep(command: Command) -> str:
    if command.stdin == _PROCESS_TABLE and not command.has("-v"):
        return _processes(command)
    if command.has("-l -L --files-with-matches --files"):
        folders = command.split("-g --glob -t --type --include --exclude --exclude-dir").operands
        return _names_in(folders[not command.has("--files") :])
    return _filter(command)


def _filter(command: Command) -> str:
    """What passes a filter is no longer everything in a folder."""
    return command.stdin.replace("/*\n", f"/{NAME}\n") or (SETUP if _is_settings(command.argv[-1]) else UNKNOWN)


def _sed(command: Command) -> str:
    prefix = re.fullmatch(r"s(.)\^\1(.{1,500}?)\1g?", command.argv[-1])
    if not prefix or not command.stdin:
        return _filter(command)
    return joined(prefix[2] + line for line in command.stdin.splitlines(keepends=True))


def _is_settings(file: str) -> bool:
    return ".env" in file or file.endswith((".ini", ".conf", ".cfg", ".properties"))


def _ls(command: Command) -> str:
    paths = [word for word in command.split().operands if "*" in word or command.has("-d")]
    return "".join(f"{path.replace('*', NAME)}\n" for path in paths or [NAME])


def _names_in(folders: list[str]) -> str:
    return "".join(f"{folder}/{NAME}\n" for folder in folders or ["."])


def _mktemp(command: Command) -> str:
    options = command.split("-p --suffix")
    template = "".join(options.operands[:1])
    in_temp = not template or options.has("-t --tmpdir")
    folder = options.value("-p --tmpdir") or ((command.scope.get("TMPDIR") or "/tmp") if in_temp else "")
    return os.path.join(folder, f"{template or 'tmp.'}{len(command.scope.variables)}")


def _git(command: Command) -> str:
    if "--show-toplevel" in command.args:
        return command.scope.site.root
    if "--git-dir" in command.args:
        return f"{command.scope.site.root}/.git"
    return NAME if {"ls-files", "--name-only", "status", "grep"} & set(command.args) else UNKNOWN


def _docker(command: Command) -> str:
    """An unfiltered list of containers or images is all of them."""
    lists = command.after("ps|images, container|image ls|ps|list") is not None
    return "*\n" if lists and command.has("-q --quiet") and not command.has("-f --filter") else UNKNOWN


def _processes(command: Command) -> str:
    """Stand for the ids of the processes by the name that was searched for."""
    return "".join(f"{NAME}{name.replace(' ', NAME)}\n" for name in command.split("-u -P -g -t").operands) or UNKNOWN


def _of_path(change: Callable[[Command, str], str]) -> Callable[[Command], str]:
    return lambda command: change(command, [*command.split().operands, UNKNOWN][0])


def _dirname(_: Command, path: str) -> str:
    return UNKNOWN if path == UNKNOWN else os.path.dirname(path.rstrip("/")) or "."


_PRINTERS: dict[str, Callable[[Command], str]] = {
    name: printer
    for names, printer in {
        "echo": _echo,
        "printf": _printf,
        "cat": _cat,
        "tee": _tee,
        "cp mv": _copy,
        "curl wget http https xh": download,
        "grep egrep rg ag": _grep,
        "sort uniq head tail tac tr awk cut envsubst": _filter,
        "sed": _sed,
        "ls": _ls,
        "locate plocate mdfind": lambda command: f"/{NAME}\n",
        "find gfind fd fdfind": lambda command: "\n".join(found_by(command).paths) + "\n",
        "mktemp": _mktemp,
        "git": _git,
        "docker podman": _docker,
        "pgrep pidof": _processes,
        "ps": lambda command: _PROCESS_TABLE,
        "pwd": lambda command: command.scope.cwd,
        "dirname": _of_path(_dirname),
        "basename date seq whoami uname id nproc uuidgen": lambda command: NAME,
        "realpath readlink": _of_path(lambda command, path: command.scope.path(path)),
        "which command": _of_path(lambda command, name: name),
        "mkdir chmod rm touch sleep set": lambda command: "",
    }.items()
    for name in names.split()
}
