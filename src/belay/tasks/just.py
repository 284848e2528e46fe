"""The recipes that `just` would run."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from belay.shell.command import Command
from belay.shell.scope import Scope
from belay.shell.steps import Run
from belay.shell.unknown import UNKNOWN

FILES = ("justfile", "Justfile", ".justfile")
_MAX_IMPORTS = 20
_QUOTED = r"""(?:'[^'\n]*'|"[^"\n]*")"""
_HEADER = rf"""@?([\w-]+)((?:{_QUOTED}|[^:'"\n])*+):(?!=)([^#]*).*"""
_LISTS = "-n --dry-run -l --list -s --show --summary --evaluate --dump --fmt --version -h --help"


class _Recipe(NamedTuple):
    parameters: list[tuple[str, str]]
    needs: list[str]
    lines: list[str]


def runs(command: Command) -> Iterator[Run]:
    scope, options = command.scope, command.split("-f --justfile -d --working-directory", stop=True)
    paths = [options.value("-f --justfile"), *map(scope.nearest, FILES)]
    if options.has(_LISTS) or not any(paths):
        return
    path = os.path.normpath(scope.path(paths[0] or max(paths, key=len)))
    folder = options.value("-d --working-directory") or os.path.dirname(path)
    recipes, variables = _parse(scope, path)
    words = options.operands
    while words and re.match(r"[\w-]+=", words[0]):
        variables.update([words.pop(0).partition("=")[::2]])
    words = words or list(recipes)[:1]
    exported = {name: value for name, value in variables.items() if not name.endswith("()")}
    while words and (name := words.pop(0)) in recipes:
        count = len(recipes[name].parameters)
        count = len(words) if count and recipes[name].parameters[-1][0].startswith(("*", "+")) else count
        for run in _lines(name, words[:count], recipes, variables, set()):
            scope.site.allowance.hold(str(run.code))
            yield run._replace(via=f"just {name}", cwd=folder, env=exported, args=words[:count], file=path)
        words = words[count:]


def defined(scope: Scope, path: str) -> dict[str, list[str]]:
    """Return the lines of each recipe in the justfile at *path*."""
    recipes, _ = _parse(scope, path)
    return {name: recipe.lines for name, recipe in recipes.items()}


def _parse(scope: Scope, path: str) -> tuple[dict[str, _Recipe], dict[str, str]]:
    recipes: dict[str, _Recipe] = {}
    variables = {"justfile_directory()": os.path.dirname(path), "just_executable()": "just"}
    paths, body, aliases = [path], [], {}
    for each in paths:  # grows by the files that these import
        for line in re.sub(r"\\\n\s*", " ", scope.read(each) or "").split("\n"):
            if line.startswith((" ", "\t")):
                body.append(line.strip())
            elif setting := re.match(r"set +([\w-]+) *(?::= *(.*))?$", line):
                variables[f"set {setting[1]}"] = setting[2] or "true"
            elif alias := re.match(r"alias +([\w-]+) *:= *([\w-]+)", line):
                aliases[alias[1]] = alias[2]
            elif variable := re.match(rf"(?:export +)?([\w-]+) *:= *({_QUOTED} *$)?", line):
                variables[variable[1]] = variable[2].strip()[1:-1] if variable[2] else UNKNOWN
            elif (imported := re.match(rf"import\?? +({_QUOTED})", line)) and len(paths) < _MAX_IMPORTS:
                paths.append(os.path.join(os.path.dirname(each), imported[1][1:-1]))
            elif header := re.fullmatch(_HEADER, line):
                parameters = re.findall(rf"([*+$]*[\w-]+)(?:=({_QUOTED}|\S+))?", header[2])
                needs = re.findall(r"[\w-]+", re.sub(_QUOTED, "", header[3]))
                body = []
                recipes[header[1]] = _Recipe(parameters, needs, body)
    return recipes | {alias: recipes[name] for alias, name in aliases.items() if name in recipes}, variables


def _lines(
    name: str, args: list[str], recipes: dict[str, _Recipe], variables: dict[str, str], done: set[str]
) -> Iterator[Run]:
    if name in done or name not in recipes:
        return
    done.add(name)
    recipe, values = recipes[name], dict(variables)
    for need in recipe.needs:
        yield from _lines(need, [], recipes, variables, done)
    for at, (parameter, default) in enumerate(recipe.parameters):
        given = " ".join(args[at:] if parameter.startswith(("*", "+")) else args[at : at + 1])
        values[parameter.lstrip("*+$")] = given or default.strip("'\"") or ("" if parameter[0] == "*" else UNKNOWN)
    lines = [re.sub(r"\{\{([^{}]*)\}\}", lambda m: values.get(m[1].strip(), UNKNOWN), line) for line in recipe.lines]
    script = "\n".join(lines)
    if not script.startswith("#!"):
        for line in lines:
            yield Run(line.lstrip("@-"), task=name, may_fail=line.lstrip("@").startswith("-"))
    elif re.search(r"\b(?:ba|z)?sh\b", lines[0]):
        yield Run(script, task=name)
    elif interpreter := re.search(r"python|node|ruby|perl", lines[0]):
        yield Run(f"{interpreter[0]} <<< {shlex.quote(script)}", task=name)
