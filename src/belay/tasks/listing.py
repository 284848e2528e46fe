"""List the tasks that a folder's own task files define."""

import os
from typing import Literal, NamedTuple

from belay.shell.limits import LimitError
from belay.shell.scope import Scope
from belay.shell.site import Site
from belay.tasks import just, make, packages

Runner = Literal["make", "just", "npm", "composer", "deno"]

_FILES: dict[Runner, tuple[str, ...]] = {
    "make": make.FILES,
    "just": just.FILES,
    "npm": ("package.json",),
    "composer": ("composer.json",),
    "deno": ("deno.json",),
}


class Task(NamedTuple):
    """*lines* are the task's own, as written. `trace` follows it to what it depends on and runs."""

    runner: Runner  # "npm" stands for every reader of package.json
    name: str
    file: str
    lines: list[str]


def tasks_in(folder: str | os.PathLike[str]) -> list[Task]:
    """Return the tasks that can be run by name in *folder*. A file that is broken or past a limit defines none."""
    root = os.path.abspath(folder)
    found = []
    for runner, names in _FILES.items():
        scope = Scope(Site(root), root)
        path = next(filter(scope.site.is_file, map(scope.path, names)), None)
        if path:
            found += [Task(runner, name, path, lines) for name, lines in _defined(runner, scope, path).items()]
    return found


def _defined(runner: Runner, scope: Scope, path: str) -> dict[str, list[str]]:
    defined = {"make": make.defined, "just": just.defined}.get(runner, packages.defined)
    try:
        return defined(scope, path)
    except (LimitError, RecursionError):
        return {}
