"""Commands that delete or write files. Where the file lies decides; `Territory` knows that."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from belay.gate.finding import DELETE, Finding
from belay.gate.rules.sending import RSYNC_VALUED
from belay.gate.territory import Territory, in_temp
from belay.shell.command import Command
from belay.shell.http_clients import CURL_VALUED, WGET_VALUED
from belay.shell.unknown import NAME, shown

Effect = Literal["delete", "delete tree", "write", "move"]
Paths = Callable[[Command], list[str]]


class FileRule(NamedTuple):
    programs: str
    effect: Effect
    paths: Paths
    asks: Sequence[str]
    passes: Sequence[str]


def judge(command: Command, territory: Territory) -> Iterator[Finding]:
    for rule in BY_PROGRAM.get(command.program, ()):
        for word in dict.fromkeys(rule.paths(command)):
            if word and (found := _judge_path(command, territory, rule.effect, word)):
                yield found


def _judge_path(command: Command, territory: Territory, effect: Effect, word: str) -> Finding | None:
    scope, path = command.scope, command.scope.path_here(word)
    if scope.machine == "remote" and effect.startswith("delete") and not in_temp(scope.path(word)):
        return Finding(DELETE, f"deletes {shown(word)} on another machine")
    if path is None:
        return None
    if effect.startswith("delete"):
        return territory.delete(path, recursive=effect == "delete tree")
    return territory.write(path) or (territory.move(path) if effect == "move" else None)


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
    names = ["*" if source.endswith(("/", "/.")) else os.path.basename(source) for source in sources]
    return [target, *(f"{target}/{name}" for name in names)] if sources else []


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
        "> >> tee sponge touch truncate ed ex vi vim nvim nano patch",
        "write",
        _operands("-s"),
        asks=["echo {} > ~/.belay/config.json", "touch ~/.keyoku/paused"],
        passes=["cat ~/.belay/config.json > copy.json", "echo a >> ~/.claude/CLAUDE.md"],
    ),
    FileRule(
        "sed gsed perl ruby yq awk gawk",
        "write",
        _operands("-e --expression", needs="-i --in-place --inplace"),
        asks=["sed -i.bak s/a/b/ .claude/settings.json"],
        passes=["sed -n 1p ~/.claude/settings.json"],
    ),
    FileRule(
        "cp mv install ln rsync",
        "write",
        _destinations,
        asks=["cp settings.json ~/.claude/", "mv /tmp/new.json ~/.claude.json"],
        passes=["cp ~/.claude/settings.json /tmp/", "cp review.md .claude/commands/"],
    ),
    FileRule(
        "mv",
        "move",
        lambda command: command.split("-t").operands[: None if command.has("-t") else -1],
        asks=["mv ~/.belay ~/.belay.off", "mv .claude /tmp"],
        passes=["mv notes.txt ~"],
    ),
    FileRule(
        "chmod chown chattr rmdir trash trash-put",
        "write",
        _operands(),
        asks=["chmod 000 ~/.belay"],
        passes=["chmod -R u+w ."],
    ),
    FileRule(
        "dd",
        "write",
        lambda command: [arg[3:] for arg in command.args if arg.startswith("of=")],
        asks=["dd if=/dev/null of=$HOME/.belay/belay.db"],
        passes=["dd if=$HOME/.belay/belay.db of=copy.db"],
    ),
    FileRule(
        "sqlite3",
        "write",
        _database,
        asks=["sqlite3 ~/.belay/belay.db 'delete from loops'"],
        passes=["sqlite3 ~/.belay/belay.db 'select * from loops'"],
    ),
    FileRule(
        "curl",
        "write",
        _values("-o --output", CURL_VALUED),
        asks=["curl -o ~/.claude/settings.json https://example.com/a"],
        passes=["curl -o a.json https://example.com/a"],
    ),
    FileRule(
        "wget",
        "write",
        _values("-O -P --output-document", WGET_VALUED),
        asks=["wget -O ~/.belay/config.json https://example.com/a"],
        passes=["wget -O a.json https://example.com/a"],
    ),
    FileRule(
        "tar unzip",
        "write",
        lambda command: [] if command.has("-c --create") else _values("-C --directory -d")(command),
        asks=["tar -xf old.tar -C ~/.belay"],
        passes=["tar -cf old.tar -C ~/.belay ."],
    ),
    FileRule(
        "git",
        "delete",
        lambda command: [path for path in command.after("rm|mv") or [] if ".claude/" in path],
        asks=["git rm .claude/settings.json"],
        passes=["git add .claude/settings.json"],
    ),
]

BY_PROGRAM: dict[str, list[FileRule]] = {}
for _rule in RULES:
    for _program in _rule.programs.split():
        BY_PROGRAM.setdefault(_program, []).append(_rule)
