"""Look behind a name: what a wrapper, an interpreter or a task runner would go on to run."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module

from belay.gate.behind import interpreters, wrappers
from belay.gate.finding import Finding
from belay.gate.shell.command import Command, Run

Follower = Callable[[Command], Iterable[Run | Finding]]

# Each module here has a function `runs`, and is imported only when one of its programs is met.
_MODULES = {
    "npm pnpm yarn bun turbo lerna run-s run-p npm-run-all concurrently composer deno": "packages",
    "make gmake": "make",
    "just": "just",
    "git": "git",
    "xargs parallel find gfind fd fdfind": "bulk",
}


def runs(command: Command) -> Iterator[Run | Finding]:
    yield from wrappers.runs(command)
    yield from interpreters.runs(command)
    if command.program in _module_names():
        follow: Follower = import_module(f"{__name__}.{_module_names()[command.program]}").runs
        yield from follow(command)


@cache
def _module_names() -> dict[str, str]:
    return {program: module for programs, module in _MODULES.items() for program in programs.split()}
