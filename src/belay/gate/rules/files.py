"""Commands that delete or write files. Where the file lies decides; `Territory` knows that."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from belay.gate.finding import DELETE, REMOTE, Finding
from belay.gate.paths import in_temp
from belay.gate.rules import targets
from belay.gate.territory import Effect, Territory
from belay.shell.builtins import LAST_CD, NO_UNSET
from belay.shell.command import Command
from belay.shell.http_clients import CURL_VALUED, WGET_VALUED
from belay.shell.unknown import NAME, UNKNOWN, shown


class FileRule(NamedTuple):
    programs: str
    effect: Effect
    paths: targets.Paths
    asks: Sequence[str]
    passes: Sequence[str]


def judge(command: Command, territory: Territory) -> Iterator[Finding]:
    for rule in BY_PROGRAM.get(command.program, ()):
        for word in filter(None, dict.fromkeys(rule.paths(command))):
            yield from _judge_path(command, territory, rule.effect, word)
    if command.program not in BY_PROGRAM:
        for word in targets.changed_by_any_tool(command):
            yield from _judge_path(command, territory, "edit", word)
    if command.program == "rm" and (variable := _unset_folder(command)):
        yield Finding(DELETE, f"deletes the wrong folder if ${variable} is not set, and nothing here sets it")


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
    """Return the variable in a script's `rm -rf "$FOLDER"/*`, or in a `cd` before `rm -rf *`, if nothing sets it."""
    scope = command.scope
    if not scope.in_file or scope.get(NO_UNSET) or not command.has("-r -R --recursive"):
        return ""
    names = re.findall(r"""\s"?\$\{?([A-Za-z_]\w*)\}?"?/"?(?:\*|\s|$)""", command.source)
    if scope.cwd == UNKNOWN and not {"*", "./*"}.isdisjoint(command.args):
        names += scope.lookup(LAST_CD) or []
    return next((name for name in names if scope.lookup(name) is None), "")


RULES = [
    FileRule(
        "rm grm",
        "delete tree",
        targets.operands(needs="-r -R --recursive"),
        asks=["rm -rf ~/notes", "rm -r .git", "rm -rf *", 'rm -rf "$UNSET/"'],
        passes=["rm -rf build /tmp/a", "rm -rf *.egg-info"],
    ),
    FileRule(
        "rm grm unlink shred srm",
        "delete",
        targets.operands("-n -s", unless="-r -R --recursive"),
        asks=["rm ~/.zshrc", "shred -n 3 /dev/sda", "rm .git/index"],
        passes=["rm -f a.log .git/index.lock", 'rm -f "$file"'],
    ),
    FileRule("rimraf del-cli", "delete tree", targets.operands(), asks=["npx rimraf ../a"], passes=["npx rimraf dist"]),
    FileRule(
        "tar",
        "delete tree",
        lambda command: targets.archived(command) if command.has("--remove-files") else [],
        asks=["tar czf old.tgz ~/old --remove-files"],
        passes=["tar -czf ~/old.tgz old --remove-files"],
    ),
    FileRule(
        "rsync",
        "delete tree",
        targets.mirrored,
        asks=["rsync -a --delete empty/ ~/notes/"],
        passes=["rsync -a dist/ ~/site/", "rsync -a --delete ../lib ."],
    ),
    FileRule(
        "> sponge truncate",
        "replace",
        targets.operands("-s --size -r --reference"),
        asks=["echo {} > ~/.belay/config.json"],
        passes=["cat ~/.belay/config.json > copy.json"],
    ),
    FileRule(
        "tee",
        "replace",
        targets.operands(unless="-a --append"),
        asks=["echo {} | tee ~/.belay/config.json"],
        passes=["make | tee build.log"],
    ),
    FileRule(
        ">> tee ed ex vi vim nvim nano patch",
        "edit",
        targets.operands("-i -d -c"),
        asks=["echo {} >> ~/.belay/config.json"],
        passes=["echo a >> ~/.claude/CLAUDE.md"],
    ),
    FileRule(
        "sed gsed perl ruby yq awk gawk",
        "edit",
        targets.edited_in_place,
        asks=["sed -i.bak s/a/b/ .claude/settings.json"],
        passes=["sed -n 1p ~/.claude/settings.json"],
    ),
    FileRule(
        "cp mv install ln rsync",
        "touch",
        targets.destinations,
        asks=["cp settings.json ~/.claude/", "mv /tmp/new.json ~/.claude.json"],
        passes=["cp ~/.claude/settings.json /tmp/", "cp review.md .claude/commands/"],
    ),
    FileRule(
        "cp mv install ln rsync scp",
        "replace",
        targets.overwritten,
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
        targets.operands("-S", unless="-c --stdout -k --keep -l -t"),
        asks=["gzip ~/.belay/belay.db"],
        passes=["gzip -c ~/.belay/belay.db > copy.gz"],
    ),
    FileRule(
        "unzip",
        "edit",
        lambda command: [f"{folder}/{NAME}" for folder in targets.values("-d")(command) if command.has("-o")],
        asks=["unzip -o a.zip -d /etc"],
        passes=["unzip -o a.zip -d out"],
    ),
    FileRule(
        "tar git patch",
        "edit",
        targets.filled_folder,
        asks=["tar xzf a.tgz -C /etc", "patch -p1 -d /etc < a.patch"],
        passes=["tar xzf a.tgz -C vendor", "git apply a.patch"],
    ),
    FileRule(
        "ssh-keygen",
        "replace",
        lambda command: targets.values("-f", "-f -t -N -C -b")(command) if command.has("-t -N") else [],
        asks=["ssh-keygen -t ed25519 -f ~/.claude.json"],
        passes=["ssh-keygen -t ed25519 -f ~/.ssh/new-key"],
    ),
    FileRule(
        "sort gpg pandoc",
        "replace",
        targets.values("-o --output"),
        asks=["sort -o ~/.belay/config.json a"],
        passes=["sort -o sorted.txt a"],
    ),
    FileRule(
        "git",
        "edit",
        targets.global_git_config,
        asks=["HOME=~/.belay git config --global user.name a"],
        passes=["git config --global user.name", "git config user.name a"],
    ),
    FileRule(
        "trash trash-put rename",
        "move",
        targets.operands(),
        asks=["trash ~/.belay"],
        passes=["trash old.txt"],
    ),
    FileRule(
        "touch chmod chown chattr rmdir",
        "touch",
        targets.operands("-t -d -r"),
        asks=["chmod 000 ~/.belay", "touch ~/.keyoku/paused"],
        passes=["chmod -R u+w ."],
    ),
    FileRule(
        "chmod chown chgrp",
        "edit",
        lambda command: [f"{path}/{NAME}" for path in targets.operands(needs="-R --recursive")(command)[1:]],
        asks=["chmod -R 777 /etc"],
        passes=["chmod -R u+w build"],
    ),
    FileRule(
        "dd",
        "replace",
        targets.written_by_dd,
        asks=["dd if=/dev/null of=$HOME/.belay/belay.db"],
        passes=["dd if=$HOME/.belay/belay.db of=copy.db"],
    ),
    FileRule(
        "sqlite3 duckdb",
        "replace",
        targets.database,
        asks=["sqlite3 ~/.belay/belay.db 'delete from loops'"],
        passes=["sqlite3 ~/.belay/belay.db 'select * from loops'"],
    ),
    FileRule(
        "curl",
        "replace",
        targets.values("-o --output", CURL_VALUED),
        asks=["curl -o ~/.claude/settings.json https://example.com/a"],
        passes=["curl -o a.json https://example.com/a"],
    ),
    FileRule(
        "wget",
        "replace",
        targets.values("-O -P --output-document", WGET_VALUED),
        asks=["wget -O ~/.belay/config.json https://example.com/a"],
        passes=["wget -O a.json https://example.com/a"],
    ),
    FileRule(
        "tar unzip",
        "touch",
        lambda command: [] if command.has("-c --create") else targets.values("-C --directory -d")(command),
        asks=["tar -xf old.tar -C ~/.belay"],
        passes=["tar -cf old.tar -C ~/.belay ."],
    ),
    FileRule(
        "git",
        "delete tree",
        lambda command: targets.removed_by_git(command) if command.has("-f --force") else [],
        asks=["git rm -rf ."],
        passes=["git rm -rf old", "git rm -rf --cached ."],
    ),
    FileRule(
        "git",
        "touch",
        lambda command: command.after("mv") or targets.removed_by_git(command),
        asks=["git rm .claude/settings.json"],
        passes=["git add .claude/settings.json"],
    ),
]

BY_PROGRAM: dict[str, list[FileRule]] = {}
for _rule in RULES:
    for _program in _rule.programs.split():
        BY_PROGRAM.setdefault(_program, []).append(_rule)
