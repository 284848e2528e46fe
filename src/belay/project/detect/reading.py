"""What a command line would check, and whether a loop can use it."""

import re
from pathlib import Path
from typing import NamedTuple

from belay.gate.judge import Place, judge_command
from belay.project.detect import tools
from belay.project.detect.tools import Call, Kind
from belay.shell.command import Command, is_one_of
from belay.tasks.trace import Recipe, trace

ANY_LANGUAGE = "any"
# What projects call their tasks of each kind, the likeliest to be a plain check first.
TASK_NAMES: dict[Kind, tuple[str, ...]] = {
    "test": ("test", "tests", "test:ci", "test:unit", "test-unit"),
    "lint": ("lint", "lint:check", "lint-check"),
    "types": ("typecheck", "type-check", "check-types", "check:types", "test:types", "types", "mypy"),
}

_RUNNER_LANGUAGES = {"npm": "js", "pnpm": "js", "yarn": "js", "bun": "js", "deno": "js", "composer": "php"}
# A task whose name has any other word, such as test:windows, runs a part of the tests.
_WHOLE_SUITE_WORDS = {
    "test",
    "tests",
    "ci",
    "unit",
    "all",
    "run",
    "check",
    "cov",
    "cover",
    "coverage",
    "spec",
    "vitest",
    "jest",
}
_WORKSPACE_FILTERS = "--filter -F --workspace"
_BROWSER_TOOLS = ("playwright", "cypress")
_UNSUITABLE_PROGRAMS = {
    "tox": "it builds environments of its own",
    "nox": "it builds environments of its own",
    "pre-commit": "its hooks may rewrite files",
    "prek": "its hooks may rewrite files",
}
_UNSUITABLE_STEPS = {
    "docker": "it needs containers",
    "docker-compose": "it needs containers",
    "sudo": "it needs root",
    "codecov": "it uploads the coverage",
    "coveralls": "it uploads the coverage",
}


class Role(NamedTuple):
    """A job that one check is enough for. Linters differ, so each has a role of its own."""

    kind: Kind
    language: str
    linter: str = ""


class Reading(NamedTuple):
    roles: frozenset[Role] = frozenset()
    objection: str = ""  # why a loop cannot use it
    partial: bool = False  # it covers a part of the project, or one special build
    unit_only: bool = False  # its name says that there may be other tests

    @property
    def is_check(self) -> bool:
        """Tell whether the project uses it as a check, be it of use to a loop or not."""
        return bool(self.roles or self.objection)


def read(line: str, root: Path) -> Reading:
    """Follow *line* through the project's scripts and tasks to the tools that it runs."""
    traced = trace(line, root, env={})
    if traced.commands and _installs(traced.commands[0]):
        return Reading()
    calls = [call for call in map(tools.recognise, traced.commands) if call]
    task = _named_task(traced.commands, traced.recipes)
    roles = _roles(calls, task)
    programs = [command.program for command in traced.commands]
    for program in programs:
        if program in _UNSUITABLE_PROGRAMS:
            return Reading(roles, _UNSUITABLE_PROGRAMS[program])
    runs_browser = any(map(_is_browser_test, traced.commands))
    if runs_browser and not any(call.tool.kind == "test" for call in calls):
        return Reading(roles, "it tests in a browser")
    if not roles:
        return Reading()
    objection = _objection(calls, traced.commands) or _gate_objection(line, root)
    partial = runs_browser or _is_partial(calls, traced.commands, task)
    unit_only = task is not None and "unit" in task.name
    return Reading(roles, objection, partial, unit_only)


def _installs(command: Command) -> bool:
    """Tell whether *command* installs the dependencies, which may run a build but is no check."""
    return command.program in _RUNNER_LANGUAGES and command.subcommand[:1] in ([], ["install"], ["i"], ["ci"])


def _named_task(commands: list[Command], recipes: list[Recipe]) -> Recipe | None:
    """Return a recipe of the task that the line itself names, rather than of one that this depends on."""
    for recipe in recipes:
        if commands and recipe.name in commands[0].args:
            return recipe
    return None


def _roles(calls: list[Call], task: Recipe | None) -> frozenset[Role]:
    roles = set()
    for tool, _ in calls:
        linter = tool.name if tool.kind == "lint" else ""
        roles.add(Role(tool.kind, tool.language, linter))
    if task is None or "no test specified" in task.code:
        return frozenset(roles)
    for kind, names in TASK_NAMES.items():
        # The tool is one that belay does not know, so the task's name has to do.
        if task.name in names and all(role.kind != kind for role in roles):
            roles.add(Role(kind, _RUNNER_LANGUAGES.get(task.runner, ANY_LANGUAGE)))
    return frozenset(roles)


def _is_browser_test(command: Command) -> bool:
    return command.program in _BROWSER_TOOLS and command.args[:1] in (["test"], ["run"])


def _objection(calls: list[Call], commands: list[Command]) -> str:
    if any(call.watches() for call in calls):
        return "it watches for changes, and never ends"
    if any(call.rewrites_files() for call in calls) or any(map(_rewrites_files, commands)):
        return "it rewrites files"
    for command in commands:
        if command.program in _UNSUITABLE_STEPS:
            return _UNSUITABLE_STEPS[command.program]
    return ""


def _rewrites_files(command: Command) -> bool:
    if command.program in ("gofmt", "goimports", "gofumpt"):
        return command.has("-w")
    return "--fix" in command.args or "--write" in command.args


def _gate_objection(line: str, root: Path) -> str:
    finding = judge_command(line, Place(str(root), str(root), env={}))
    return f"the gate would stop it: {finding.line()}" if finding else ""


def _is_partial(calls: list[Call], commands: list[Command], task: Recipe | None) -> bool:
    if commands[0].program in _RUNNER_LANGUAGES and commands[0].has(_WORKSPACE_FILTERS):
        return True
    tests = [call for call in calls if call.tool.kind == "test"]
    if task and tests:
        return not _WHOLE_SUITE_WORDS.issuperset(re.split(r"[:_-]", task.name))
    if task:
        return False
    return bool(calls) and all(map(_is_narrowed, tests or calls))


def _is_narrowed(call: Call) -> bool:
    tool, command = call
    if any(is_one_of(arg, tool.narrowed_by.split()) for arg in command.args):
        return True
    if tool.name == "go test":
        return "./..." not in command.args or command.scope.read("go.work") is not None
    if tool.name == "cargo test":
        manifest = command.scope.read("Cargo.toml") or ""
        tests_only_its_root = "[workspace]" in manifest and "[package]" in manifest
        return tests_only_its_root and not command.has("--workspace --all")
    return False
