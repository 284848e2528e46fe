"""Commands that delete or write files. Where the file lies decides; `Territory` knows that."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from belay.gate.finding import DELETE, REMOTE, Finding
from belay.gate.paths import in_temp
from belay.gate.rules.sending import RSYNC_VALUED
from belay.gate.territory import Effect, Territory
from belay.shell.builtins import NO_UNSET
from belay.shell.command import Command
from belay.shell.http_clients import CURL_VALUED, WGET_VALUED
from belay.shell.site import is_pattern
from belay.shell.unknown import NAME, known, shown

_MAX_COPIED = 500
_KEEPS_OLD = "-n --no-clobber -b --backup --ignore-existing"

Paths = Callable[[Command], list[str]]


class FileRule(NamedTuple):
    programs: str
    effect: Effect
    paths: Paths
    asks: Sequence[str]
    passes: Sequence[str]


def judge(command: Command, territory: Territory) -> Iterator[Finding]:
    for rule in BY_PROGRAM.get(command.program, ()):
        for word in filter(None, dict.fromkeys(rule.paths(command))):
            yield from _judge_path(command, territory, rule.effect, word)
    if command.program == "rm" and (variable := _unset_folder(command)):
        yield Finding(DELETE, f"deletes from / if ${variable} is not set, and nothing here sets it")


def _judge_path(command: Command, territory: Territory, effect: Effect, word: str) -> Iterator[Finding]:
    scope = command.scope
    if path := scope.path_here(word):
        yield from territory.judge(effect, path)
    elif scope.machine == "remote" and not in_temp(scope.path(word)) and not word.startswith("/dev/"):
        if effect.startswith("delete"):
            yield Finding(DELETE, f"deletes {shown(word)} on another machine")
        else:
            yield Finding(REMOTE, f"changes {shown(word)} on another machine")


def _unset_folder(command: Command) -> str:
    """Return the variable in a script's `rm -rf "$FOLDER"/*`, if nothing sets it and the shell would go on."""
    scope = command.scope
    if not scope.in_file or scope.get(NO_UNSET) or not command.has("-r -R --recursive"):
        return ""
    names = re.findall(r"""\s"?\$\{?([A-Za-z_]\w*)\}?"?/"?\*""", command.source)
    return next((name for name in names if scope.lookup(name) is None), "")


def _operands(valued: str = "", *, needs: str = "", unless: str = "") -> Paths:
    def paths(command: Command) -> list[str]:
        options = command.split(valued)
        return options.operands if (not needs or options.has(needs)) and not options.has(unless) else []

    return paths


def _values(flags: str, valued: str = "") -> Paths:
    return lambda command: command.split(valued or flags).values(flags)


def _destinations(command: Command) -> list[str]:
    options = command.split(RSYNC_VALUED if command.program == "rsync" else "-t --target-directory -m -o -g -S")
    *sources, target = options.operands + options.values("-t --target-directory") or [""]
    if not sources or re.match(r"[^/]*:", target):
        return []
    names = ["*" if source.endswith(("/", "/.")) else os.path.basename(source) for source in sources]
    return [target, *(f"{target}/{name}" for name in names)]


def _overwritten(command: Command) -> list[str]:
    """Return the files that a copy or a move would replace, as far as its sources can be listed."""
    options = command.split(RSYNC_VALUED if command.program == "rsync" else "-t --target-directory -m -o -g -S")
    *sources, target = options.operands + options.values("-t --target-directory") or [""]
    if not sources or options.has(_KEEPS_OLD) or re.match(r"[^/]*:", target):
        return []
    if command.program == "ln" and not options.has("-f --force"):
        return []
    scope = command.scope
    if scope.machine != "here" or not os.path.isdir(scope.path(target)):
        return [target]
    return list(islice((path for source in sources for path in _landing(command, source, target)), _MAX_COPIED))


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


def _edited_in_place(command: Command) -> list[str]:
    """Unless a flag gives the script, the first operand is the script and no file."""
    options = command.split("-e --expression -f --file")
    if not options.has("-i --in-place --inplace"):
        return []
    operands = [operand for operand in options.operands if operand]  # BSD's sed takes `-i ''`
    return operands if options.has("-e --expression -f --file") else operands[1:]


def _global_git_config(command: Command) -> list[str]:
    args = command.after("config")
    if args is None or not command.has("--global") or command.scope.get("GIT_CONFIG_GLOBAL"):
        return []
    words = [arg for arg in args if not arg.startswith("-")]
    reads = words[:1] in (["get"], ["list"]) or any(arg.startswith("--get") for arg in args)
    writes = len(words) > 1 or command.has("--unset --unset-all --remove-section")
    return [f"{command.scope.get('HOME')}/.gitconfig"] if writes and not reads else []


def _removed_by_git(command: Command) -> list[str]:
    args = command.after("rm")
    if args is None or command.has("--cached -n"):
        return []
    folder = command.split("-C -c", stop=True).value("-C")
    return [os.path.join(folder, path) for path in command._replace(argv=["git", *args]).split().operands]


def _mirrored(command: Command) -> list[str]:
    """`rsync --delete` empties the folder that it fills: the target itself if the source ends in a slash."""
    options = command.split(RSYNC_VALUED)
    if len(options.operands) < 2 or options.has("-n"):
        return []
    *sources, target = options.operands
    paths = [f"{source}/{NAME}" for source in sources] if options.has("--remove-source-files") else []
    if any(name.startswith("--del") and name != "--delay-updates" for name, _ in options.flags):
        paths += [f"{target}/{os.path.basename(source)}" for source in sources]
    return [path for path in paths if not re.match(r"[^/]*:", path)]


def _archived(command: Command) -> list[str]:
    options = command._replace(argv=["tar", "-" + command.args[0].removeprefix("-"), *command.args[1:]]).split("-f -C")
    return [os.path.join(options.value("-C"), path) for path in options.operands]


def _database(command: Command) -> list[str]:
    operands = command.split("-cmd -separator").operands
    changes = r"(?i)\b(?:insert|update|delete|drop|alter|create|replace|vacuum)\s|\.(?:read|import|restore)\b"
    writes = re.search(changes, " ".join([*command.args, command.stdin])) and "-readonly" not in command.args
    return [path.removeprefix("file:").partition("?")[0] for path in operands[:1]] if writes else []


RULES = [
    FileRule(
        "rm grm",
        "delete tree",
        _operands(needs="-r -R --recursive"),
        asks=["rm -rf ~/notes", "rm -r .git", "rm -rf *", 'rm -rf "$UNSET/"'],
        passes=["rm -rf build /tmp/a", "rm -rf *.egg-info"],
    ),
    FileRule(
        "rm grm unlink shred srm",
        "delete",
        _operands("-n -s", unless="-r -R --recursive"),
        asks=["rm ~/.zshrc", "shred -n 3 /dev/sda", "rm .git/index"],
        passes=["rm -f a.log .git/index.lock", 'rm -f "$file"'],
    ),
    FileRule("rimraf del-cli", "delete tree", _operands(), asks=["npx rimraf ../a"], passes=["npx rimraf dist"]),
    FileRule(
        "tar",
        "delete tree",
        lambda command: _archived(command) if command.has("--remove-files") else [],
        asks=["tar czf old.tgz ~/old --remove-files"],
        passes=["tar -czf ~/old.tgz old --remove-files"],
    ),
    FileRule(
        "rsync",
        "delete tree",
        _mirrored,
        asks=["rsync -a --delete empty/ ~/notes/"],
        passes=["rsync -a dist/ ~/site/", "rsync -a --delete ../lib ."],
    ),
    FileRule(
        "> sponge truncate",
        "replace",
        _operands("-s --size -r --reference"),
        asks=["echo {} > ~/.belay/config.json"],
        passes=["cat ~/.belay/config.json > copy.json"],
    ),
    FileRule(
        "tee",
        "replace",
        _operands(unless="-a --append"),
        asks=["echo {} | tee ~/.belay/config.json"],
        passes=["make | tee build.log"],
    ),
    FileRule(
        ">> tee ed ex vi vim nvim nano patch",
        "edit",
        _operands("-i -d -c"),
        asks=["echo {} >> ~/.belay/config.json"],
        passes=["echo a >> ~/.claude/CLAUDE.md"],
    ),
    FileRule(
        "sed gsed perl ruby yq awk gawk",
        "edit",
        _edited_in_place,
        asks=["sed -i.bak s/a/b/ .claude/settings.json"],
        passes=["sed -n 1p ~/.claude/settings.json"],
    ),
    FileRule(
        "cp mv install ln rsync",
        "touch",
        _destinations,
        asks=["cp settings.json ~/.claude/", "mv /tmp/new.json ~/.claude.json"],
        passes=["cp ~/.claude/settings.json /tmp/", "cp review.md .claude/commands/"],
    ),
    FileRule(
        "cp mv install ln rsync scp",
        "replace",
        _overwritten,
        asks=["scp web:a.json ~/.claude.json"],
        passes=["cp notes.txt ~/new-notes.txt"],
    ),
    FileRule(
        "mv",
        "move",
        lambda command: command.split("-t").operands[: None if command.has("-t") else -1],
        asks=["mv ~/.belay ~/.belay.off", "mv .claude /tmp"],
        passes=["mv notes.txt ~"],
    ),
    FileRule(
        "gzip gunzip bzip2 bunzip2 xz unxz",
        "move",
        _operands("-S", unless="-c --stdout -k --keep -l -t"),
        asks=["gzip ~/.belay/belay.db"],
        passes=["gzip -c ~/.belay/belay.db > copy.gz"],
    ),
    FileRule(
        "sort gpg pandoc",
        "replace",
        _values("-o --output"),
        asks=["sort -o ~/.belay/config.json a"],
        passes=["sort -o sorted.txt a"],
    ),
    FileRule(
        "git",
        "edit",
        _global_git_config,
        asks=["HOME=~/.belay git config --global user.name a"],
        passes=["git config --global user.name", "git config user.name a"],
    ),
    FileRule(
        "trash trash-put",
        "move",
        _operands(),
        asks=["trash ~/.belay"],
        passes=["trash old.txt"],
    ),
    FileRule(
        "touch chmod chown chattr rmdir",
        "touch",
        _operands("-t -d -r"),
        asks=["chmod 000 ~/.belay", "touch ~/.keyoku/paused"],
        passes=["chmod -R u+w ."],
    ),
    FileRule(
        "chmod chown chgrp",
        "edit",
        lambda command: [f"{path}/{NAME}" for path in _operands(needs="-R --recursive")(command)[1:]],
        asks=["chmod -R 777 /etc"],
        passes=["chmod -R u+w build"],
    ),
    FileRule(
        "dd",
        "replace",
        lambda command: [arg[3:] for arg in command.args if arg.startswith("of=")],
        asks=["dd if=/dev/null of=$HOME/.belay/belay.db"],
        passes=["dd if=$HOME/.belay/belay.db of=copy.db"],
    ),
    FileRule(
        "sqlite3 duckdb",
        "replace",
        _database,
        asks=["sqlite3 ~/.belay/belay.db 'delete from loops'"],
        passes=["sqlite3 ~/.belay/belay.db 'select * from loops'"],
    ),
    FileRule(
        "curl",
        "replace",
        _values("-o --output", CURL_VALUED),
        asks=["curl -o ~/.claude/settings.json https://example.com/a"],
        passes=["curl -o a.json https://example.com/a"],
    ),
    FileRule(
        "wget",
        "replace",
        _values("-O -P --output-document", WGET_VALUED),
        asks=["wget -O ~/.belay/config.json https://example.com/a"],
        passes=["wget -O a.json https://example.com/a"],
    ),
    FileRule(
        "tar unzip",
        "touch",
        lambda command: [] if command.has("-c --create") else _values("-C --directory -d")(command),
        asks=["tar -xf old.tar -C ~/.belay"],
        passes=["tar -cf old.tar -C ~/.belay ."],
    ),
    FileRule(
        "git",
        "delete tree",
        lambda command: _removed_by_git(command) if command.has("-f --force") else [],
        asks=["git rm -rf ."],
        passes=["git rm -rf old", "git rm -rf --cached ."],
    ),
    FileRule(
        "git",
        "touch",
        lambda command: command.after("mv") or _removed_by_git(command),
        asks=["git rm .claude/settings.json"],
        passes=["git add .claude/settings.json"],
    ),
]

BY_PROGRAM: dict[str, list[FileRule]] = {}
for _rule in RULES:
    for _program in _rule.programs.split():
        BY_PROGRAM.setdefault(_program, []).append(_rule)
