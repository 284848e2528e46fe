"""Look behind a name: what a wrapper, an interpreter or a task runner would go on to run."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module

from belay.gate.behind import interpreters, wrappers
from belay.gate.finding import Finding
from belay.gate.rules import judge_unknown
from belay.gate.shell.command import Command, Run

Follower = Callable[[Command], Iterable[Run | Finding]]

# Each module here has a function `runs`, and is imported only when one of its programs is met.
_MODULES = {
    "npm pnpm yarn bun turbo lerna run-s run-p npm-run-all concurrently composer deno": "packages",
    "make gmake": "make",
    "just": "just",
    "git": "git",
    "docker podman nerdctl docker-compose": "containers",
    "xargs parallel find gfind fd fdfind": "bulk",
}


def runs(command: Command) -> list[Run | Finding]:
    """With nothing behind the name, and no rule for it, the command's verb is all there is to go by."""
    found = [*wrappers.runs(command), *interpreters.runs(command)]
    if command.program in _module_names():
        follow: Follower = import_module(f"{__name__}.{_module_names()[command.program]}").runs
        return [*found, *follow(command)]
    if not found and (guess := judge_unknown(command)):
        return [guess]
    return found


@cache
def _module_names() -> dict[str, str]:
    return {program: module for programs, module in _MODULES.items() for program in programs.split()}
