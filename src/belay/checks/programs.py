"""What the programs that a check runs say about it: which run tests, which build, and which never end."""

import re
from collections.abc import Mapping
from pathlib import Path

from belay.base.text import one_line
from belay.checks.verdict import expects_success
from belay.checks.viewers import is_viewer
from belay.model.check import Check
from belay.shell.command import Command
from belay.shell.unknown import shown
from belay.tasks.trace import Trace, trace

# program: (the argument that makes it run tests, the flags that make it stop at the first failure)
_TEST_RUNNERS = {
    "pytest": ("", "-x --exitfirst --maxfail --sw --stepwise"),
    "py.test": ("", "-x --exitfirst --maxfail --sw --stepwise"),
    "unittest": ("", "-f --failfast"),
    "python": ("unittest pytest test", "-x -f --failfast --exitfirst --maxfail"),
    "coverage": ("unittest pytest", "-x -f --failfast --exitfirst --maxfail"),
    "jest": ("", "-b --bail"),
    "react-scripts": ("test", "-b --bail"),
    "vitest": ("", "--bail"),
    "mocha": ("", "-b --bail"),
    "node": ("--test", ""),
    "bun": ("test", "--bail"),
    "go": ("test", "-failfast --failfast"),
    "cargo": ("test", ""),
    "mvn": ("test", ""),
    "mvnw": ("test", ""),
    "gradle": ("test", "--fail-fast"),
    "gradlew": ("test", "--fail-fast"),
    "rspec": ("", "--fail-fast"),
}
_NEEDED_TO_FINISH = {"cargo": "--no-fail-fast", "gradle": "--continue", "gradlew": "--continue"}
_LATER_BUILTIN = r"(?:&&|;|\n)\s*((?:! *)?(?:test|\[\[?|false)(?!\S).*)"  # a trace leaves these out
_PREPARES = (
    r"(?<![a-z-])(?:(?:re|pre)?build|compile|install|gen|generate|codegen|migrate|seed|setup|prepare|sync|up|cmake"
    r"|cp|mv|rsync|ln)(?![a-z])"
)


def watcher(check: Check, cwd: Path, env: Mapping[str, str]) -> str | None:
    """Return the command in *check* that runs tests again and again, and so never ends."""
    commands = _steps(_trace(check, cwd, env))
    if any(step.program in ("timeout", "gtimeout") for step in commands):
        return None
    for step in commands:
        watches = step.has("--watch --watchAll --looponfail") or step.argv[1:2] == ["watch"]
        if step.program in ("ptw", "pytest-watch") or (watches and _runs_tests(step)):
            return _quoted(step)
    return None


def prepares(check: Check, cwd: Path, env: Mapping[str, str]) -> bool:
    """Say whether *check* sounds as if it makes something for a later one, perhaps outside the project."""
    commands = _steps(_trace(check, cwd, env))
    return any(re.search(_PREPARES, word) for step in commands for word in step.argv[:3])


def hides_failures(check: Check, cwd: Path, env: Mapping[str, str]) -> str | None:
    """Say how one failing test could hide another failure of *check*, or return None if it cannot."""
    if not expects_success(check):
        return "it asks for more than an exit code of 0"
    found = _trace(check, cwd, env)
    commands = _steps(found)
    runners = [step for step in commands if _runs_tests(step)]
    if not runners and "junit" in check.probe:
        runners = commands[-1:]
    if not runners:
        return "belay cannot see which of its commands runs the tests"
    # `python -m pytest` is listed as two commands with one source.
    for step in commands[commands.index(runners[0]) :]:
        if step.source != runners[0].source:
            return f"`{_quoted(step)}` comes after the tests"
    for code in (check.probe["run"], *(recipe.code for recipe in found.recipes)):
        if builtin := re.search(_LATER_BUILTIN, code.partition(runners[0].source)[2]):
            return f"`{one_line(builtin[1], 80)}` comes after the tests"
    if any(step.program == "make" and step.has("-k --keep-going") for step in commands):
        return "`make -k` goes on after other failures"
    for step in runners:
        if step.has(_TEST_RUNNERS.get(step.program, ("", ""))[1]):
            return f"`{_quoted(step)}` stops at the first failure"
        if (needed := _NEEDED_TO_FINISH.get(step.program)) and not step.has(needed):
            return f"`{_quoted(step)}` stops at the first failure unless it is given {needed}"
    return None


def _trace(check: Check, cwd: Path, env: Mapping[str, str]) -> Trace:
    return trace(check.command or "", cwd / check.probe.get("cwd", ""), env=env)


def _steps(found: Trace) -> list[Command]:
    return [step for step in found.commands if not is_viewer(step.program)]


def _runs_tests(step: Command) -> bool:
    if step.program not in _TEST_RUNNERS:
        return False
    words = _TEST_RUNNERS[step.program][0].split()
    return not words or any(word in step.args for word in words)


def _quoted(step: Command) -> str:
    return one_line(shown(" ".join(step.argv)), 80)
