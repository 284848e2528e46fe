"""Git aliases."""

import os
import re
import shlex
from collections.abc import Iterator

from belay.shell.command import Command
from belay.shell.steps import Run

# Git ignores an alias that has a built-in command's name, so the common ones need no look at the config.
_BUILT_IN = """add branch checkout cherry-pick clean clone commit diff fetch grep init log ls-files merge mv pull push
    rebase remote reset restore rev-parse rm show stash status switch tag worktree"""
_MAX_INCLUDES = 16


def runs(command: Command) -> Iterator[Run]:
    options = command.split("-C -c --git-dir --work-tree", stop=True)
    verb, *args = options.operands or ["status"]
    if verb == "config":
        _remember(command, [arg for arg in args if not arg.startswith("--") and arg != "set"])
    elif verb not in _BUILT_IN.split():
        given = dict(setting.partition("=")[::2] for setting in options.values("-c"))
        key = f"alias.{verb}"
        alias = given.get(key) or command.scope.get(f"git {key}") or _configured(command, options.value("-C"), verb)
        if alias and alias.split()[0] != verb:
            code = alias[1:] if alias.startswith("!") else f"git {alias}"
            yield Run(f"{code} {shlex.join(args)}", f"git {verb}", options.value("-C"), args=args, file="git")


def _remember(command: Command, args: list[str]) -> None:
    if len(args) == 2:
        command.scope.variables[f"git {args[0]}"] = args[1:]


def _configured(command: Command, folder: str, name: str) -> str:
    scope, alias = command.scope, ""
    home = scope.get("HOME")
    repository = scope.nearest(".git/config", folder) or f"{scope.site.root}/.git/config"
    files = [f"{scope.get('XDG_CONFIG_HOME') or home + '/.config'}/git/config", f"{home}/.gitconfig", repository]
    for path in files:  # grows by the files that these include
        section = ""
        for header, key, value in re.findall(
            r"(?m)^[ \t]*+(?:\[(\w+)[^]\n]*\][ \t]*+)?(?:([\w-]+)[ \t]*=[ \t]*((?:\\\n|.)*+))?", scope.read(path) or ""
        ):
            section = header.lower() or section
            if section == "alias" and key.lower() == name.lower():
                alias = _unquoted(value)
            elif section.startswith("include") and key == "path" and len(files) < _MAX_INCLUDES:
                files.append(os.path.join(os.path.dirname(path), re.sub("^~", lambda _: home, _unquoted(value))))
    return alias


def _unquoted(value: str) -> str:
    return re.sub(r'\\(.)|\\\n|"', r"\1", value).strip()
