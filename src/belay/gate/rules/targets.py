"""Pick out of a command's words the paths that it would change."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise

from belay.gate.rules.sending import RSYNC_VALUED
from belay.shell.command import Command
from belay.shell.site import is_pattern
from belay.shell.unknown import NAME, known

_MAX_COPIED = 500
_KEEPS_OLD = "-n --no-clobber -b --backup --ignore-existing"
_IN_PLACE = "--write --fix --in-place --inplace -overwrite_original"
_ONLY_CHECKS = "--check --diff --check-only -l"
_OUTPUT = "-o --out -out --output --outfile --out-file --output-file --result-file -keyout"
_REWRITERS = "black isort rustfmt autoflake dos2unix unix2dos mogrify optipng jpegoptim strip sd recode"
_CONVERTERS = "convert magick ffmpeg sox qpdf"  # the last word is the file that they write
_NO_OUTPUT = "grep egrep rg ls ps ssh find test [ mount lsblk df"  # their -o names no file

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


def changed_by_any_tool(command: Command) -> list[str]:
    """Return the paths that a program with no file rule would change, going by the usual ways to say so."""
    program = command.program
    if command.has(_IN_PLACE) or _rewrites(command):
        words = command.split().operands
        return [f"{word}/{NAME}" if os.path.isdir(command.scope.path(word)) else word for word in words]
    if program in _CONVERTERS.split():
        return command.args[-1:]
    if program in _NO_OUTPUT.split() or command.scope.machine != "here":
        return []
    return [
        word for flag, word in _flag_values(command) if flag in _OUTPUT.split() or (flag == "-f" and "dump" in program)
    ]


def _rewrites(command: Command) -> bool:
    formats = command.args[:1] in (["format"], ["fmt"]) or (command.program.endswith("fmt") and command.has("-w"))
    return (formats or command.program in _REWRITERS.split()) and not command.has(_ONLY_CHECKS)


def _flag_values(command: Command) -> Iterator[tuple[str, str]]:
    for arg, following in pairwise([*command.args[:200], ""]):
        if arg.startswith("-"):
            flag, equals, value = arg.partition("=")
            yield flag, value if equals else following


def filled_folder(command: Command) -> list[str]:
    """Return a stand-in for the files that an archive or a patch would meet, if it goes into another folder."""
    if command.program == "tar":
        fills = re.match(r"-?[a-z]*x|--extract", "".join(command.args[:1])) and not command.has("-k --keep-old-files")
    else:
        fills = command.program == "patch" or (command.after("apply") is not None and not command.has("--check --stat"))
    if not fills or command.scope.machine != "here":
        return []
    folder = command.split("-C -d --directory").value("-C -d --directory") or "."
    is_empty = not any(command.scope.site.names_in(command.scope.path(folder)))
    return [] if is_empty else [f"{folder}/{NAME}"]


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
