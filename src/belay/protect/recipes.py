"""Read the named commands of a project: make targets, just recipes and package scripts."""

import json
import re
from collections.abc import Iterable, Iterator

DEFAULT = "the default target"
# These change how every recipe runs, so every target depends on them.
_GLOBAL = (".IGNORE", ".ONESHELL", ".SHELLFLAGS", "SHELL", "MAKEFLAGS", "PATH", "PYTEST_ADDOPTS", "GOFLAGS", "set")
_VARIABLE = r"(?:(?:export|override)\s+)*([\w.-]+)\s*[:?+!]*=(.*)"

Recipes = dict[str, list[str]]


def runner_of(path: str) -> str | None:
    name = path.rpartition("/")[2].lower()
    if name == "package.json":
        return "npm"
    if name.endswith("justfile"):
        return "just"
    return "make" if name.endswith(("makefile", ".mk")) else None


def parse(runner: str, text: str) -> Recipes:
    """Map each name to its lines. A target's first line lists what it depends on."""
    return _package_scripts(text) if runner == "npm" else _targets(text, takes_arguments=runner == "just")


def reachable(runner: str, recipes: Recipes, names: Iterable[str]) -> set[str]:
    """Return *names* with the targets, variables and pre and post scripts that they bring in."""
    if runner == "npm":
        return {prefix + name for name in names for prefix in ("", "pre", "post")}
    found: set[str] = set()
    pending = [*names, *_GLOBAL]
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            pending += _needs(recipes, name)
    return found


def commands(recipes: Recipes, name: str) -> Iterator[str]:
    """Yield the shell lines of one recipe, with plain variables filled in."""

    def value(found: re.Match[str]) -> str:
        variable = found[1] or found[2]
        return "make" if variable == "MAKE" else recipes.get(variable, [""])[-1].lstrip("= ")

    for line in recipes.get(name, []):
        if not line.startswith((":", "=")):
            yield re.sub(r"\$[({](\w+)[)}]|{{\s*(\w+)\s*}}", value, line).lstrip("@+-")


def keeps(runner: str, name: str, old: list[str], new: list[str]) -> bool:
    """Say whether a recipe still runs all that it did. More may follow, since a failure stops the runner first."""
    if runner == "npm":
        return not old or old == new or (bool(new) and bool(re.fullmatch(rf"{re.escape(old[0])} && [^|;]*", new[0])))
    if not old or name == DEFAULT:
        return old == new
    if name not in _GLOBAL and all(line.startswith("=") for line in old):
        return old == new or _only_files(set(" ".join(new).split()) - set(" ".join(old).split()), old, new)
    needs_before, needs_after = (
        {need for line in lines if line.startswith(":") for need in line[1:].split()} for lines in (old, new)
    )
    before, after = ([line for line in lines if not line.startswith(":")] for lines in (old, new))
    return (
        needs_before <= needs_after
        and after[: len(before)] == before
        and len(old) - len(before) == len(new) - len(after)
    )


def _only_files(added: set[str], old: list[str], new: list[str]) -> bool:
    """A variable that lists files may list more of them."""
    return (
        len(old) == len(new)
        and new[0].startswith(old[0])
        and all(re.fullmatch(r"[\w/.-]*\w[./]\w*", word) and word[0] != "-" for word in added)
    )


def _needs(recipes: Recipes, name: str) -> Iterator[str]:
    for line in recipes.get(name, []):
        yield from re.findall(r"(?:\$[({]|{{\s*)(\w+)", line)
        if line.startswith(":"):
            yield from (need for need in line[1:].split() if not _builds_a_file(recipes, need))


def _builds_a_file(recipes: Recipes, name: str) -> bool:
    """A rule that compiles the program is part of the program, which the agent may have to change."""
    lines = recipes.get(name, [])
    return bool(re.search(r"[./]", name)) or any(re.search(rf"\$@|-o {re.escape(name)}\b", line) for line in lines)


def _package_scripts(text: str) -> Recipes:
    try:
        return {name: [" ".join(line.split())] for name, line in json.loads(text)["scripts"].items()}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}


def _targets(text: str, *, takes_arguments: bool) -> Recipes:
    recipes: Recipes = {}
    current: list[str] = []
    for raw in text.replace("\\\n", " ").splitlines():
        line = " ".join(re.sub(r"(?:^|\s)@?#.*", "", raw).split())
        if not line:
            continue
        if current and raw[0] in ("\t " if takes_arguments else "\t"):
            for name in current:
                recipes[name].append(line.removeprefix("@"))
        elif variable := re.fullmatch(_VARIABLE, line):
            recipes.setdefault(variable[1], []).append(f"= {variable[2].strip()}")
        elif takes_arguments and line.startswith("set "):
            recipes.setdefault("set", []).append(f"= {line}")
        elif rule := re.fullmatch(r"@?([^:]+):+([^;]*);?(.*)", line):
            current = rule[1].split()[: 1 if takes_arguments else None]
            for name in current:
                recipes.setdefault(name, []).extend(filter(None, [f":{rule[2].strip()}", rule[3].strip()]))
            if current and not current[0].startswith("."):
                recipes.setdefault(DEFAULT, [f":{current[0]}"])
    if goal := recipes.get(".DEFAULT_GOAL"):
        recipes[DEFAULT] = [f":{goal[-1].lstrip('= ')}"]
    return recipes
