"""Look behind a name: what a wrapper, a shell or an interpreter would go on to run."""

from collections.abc import Callable, Iterable
from importlib import import_module

from belay.shell.behind import interpreters, wrappers
from belay.shell.command import Command
from belay.shell.steps import Step

# Each module here has a function `runs`, and is imported only when one of its programs is met.
_MODULES = {
    "git": "git",
    **dict.fromkeys(("docker", "podman", "nerdctl", "docker-compose"), "containers"),
    **dict.fromkeys(("xargs", "parallel", "find", "gfind", "fd", "fdfind"), "bulk"),
}


def steps(command: Command) -> list[Step]:
    """Return what *command* goes on to run. Task runners are left to `belay.tasks`."""
    found: list[Step] = [*wrappers.runs(command), *interpreters.runs(command)]
    if module := _MODULES.get(command.program):
        runs: Callable[[Command], Iterable[Step]] = import_module(f"{__name__}.{module}").runs
        found += runs(command)
    return found
