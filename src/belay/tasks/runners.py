"""What a command goes on to run, task runners included."""

from collections.abc import Callable, Iterable
from importlib import import_module

from belay.shell import behind
from belay.shell.command import Command
from belay.shell.steps import Step

_PACKAGE_TOOLS = "npm pnpm yarn bun turbo lerna run-s run-p npm-run-all npm-run-all2 concurrently composer deno"
# Each module here has a function `runs`, and is imported only when one of its programs is met.
_MODULES = {
    **dict.fromkeys(_PACKAGE_TOOLS.split(), "packages"),
    "make": "make",
    "gmake": "make",
    "just": "just",
    "tox": "tox",
}


def is_runner(program: str) -> bool:
    return program in _MODULES


def steps(command: Command) -> list[Step]:
    """Return what *command* goes on to run, as a wrapper, an interpreter or a task runner."""
    found = behind.steps(command)
    if module := _MODULES.get(command.program):
        runs: Callable[[Command], Iterable[Step]] = import_module(f"{__package__}.{module}").runs
        found += runs(command)
    return found
