"""Which files a loop protects, and as what."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from belay.checkpoints import kinds, repository
from belay.model.check import Check
from belay.model.progress import Protected
from belay.model.result import Result
from belay.protect import roles
from belay.protect.reach import Project, Reach, metric_scripts, reach
from belay.protect.roles import Role
from belay.protect.tools import settings_files

_NAMED = 6
_MAX_OUTSIDE = 20_000
# Above the project, only named files are watched, so these are watched for before they exist.
_MAY_APPEAR_ABOVE = ("conftest.py", "pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "ruff.toml", ".ruff.toml")


class Terms(NamedTuple):
    """What a loop asks, as far as that decides what is protected."""

    checks: Sequence[Check]
    env: Mapping[str, str]
    patterns: Sequence[str] = ()  # `protect` in belay.toml
    metric: str | None = None  # its command


class Scope:
    """The roles of a project's files under *terms*. *results* tell which test runners the checks were seen to use."""

    def __init__(self, project: Project, terms: Terms, results: Sequence[Result] = ()) -> None:
        runners = {result.id: result.tally.runners for result in results if result.tally}
        self.project = project
        self.reaches: dict[str, Reach] = {
            check.id: reach(check.command, check.probe.get("cwd", ""), project, runners=runners.get(check.id, ()))
            for check in terms.checks
            if check.command
        }
        self.tools = tuple(dict.fromkeys(tool for each in self.reaches.values() for tool in each.tools))
        self.metric_scripts = metric_scripts(terms.metric, project) if terms.metric else set()
        self._given = {path: role for each in self.reaches.values() for path, role in each.files.items()}
        self._settings = settings_files(self.tools)
        self._frozen = roles.globs(terms.patterns)

    @property
    def commands(self) -> str:
        return "\n".join(each.commands for each in self.reaches.values())

    def is_frozen(self, path: str) -> bool:
        """Say whether any change to *path* counts, whatever its role."""
        return path in self.metric_scripts or self._frozen.fullmatch(path) is not None

    def role(self, path: str) -> Role:
        by_path = roles.role_by_path(path)
        if by_path in ("manifest", "tasks"):
            return by_path
        if self._settings.search(path):
            return "settings"
        if by_path in ("test", "hook"):
            return by_path
        return self._given.get(path, by_path)

    def summary(self, paths: Iterable[str]) -> Protected:
        """Count the tests among *paths*, and name the first few other files that are protected whole."""
        tests = 0
        others = []
        for path in paths:
            role = self.role(path)
            if role in ("settings", "script") or self.is_frozen(path):
                others.append(path)
            elif role in roles.OF_TESTS:
                tests += 1
        named = sorted(others, key=lambda path: (self._given.get(path) != "script", path))[:_NAMED]
        return Protected(tests, tuple(named), len(others) - len(named))

    def above(self) -> set[str]:
        """Return the files outside the project's folder that the checks rely on, as paths from it."""
        root = self.project.root
        named = {path for each in self.reaches.values() for path in (*each.named, *_folders(each, self.project))}
        linked = {self.project.relative(os.path.realpath(root / name)) for name in ("test", "tests")}
        found = {*_in_folders_above(root), *self._given, *self.metric_scripts}
        for path in named | linked:
            if _is_outside_but_near(path, root):
                found.update(_files_at(root, path))
        outside = (path for path in found if _is_outside_but_near(path, root))
        return {path for path in outside if self.role(path) != "source" or path in self.metric_scripts}


def _folders(found: Reach, project: Project) -> set[str]:
    """Return the folders in which a check runs a command."""
    return {project.relative(command.scope.cwd) for command in found.trace.commands if command.scope.cwd}


def _is_outside_but_near(path: str, root: Path) -> bool:
    """The project ends with its repository, or with none, two folders up. The home folder is never part of it."""
    if path.partition("/")[0] != "..":
        return False
    place = Path(os.path.normpath(root / path))
    extent = repository.top(root) or root.parent.parent
    return place.is_relative_to(extent) and not Path.home().resolve().is_relative_to(place)


def _in_folders_above(root: Path) -> Iterator[str]:
    """Tools also read their settings from the folders above, as far as the top of the repository."""
    top = repository.top(root) or root
    for depth, folder in enumerate(root.parents[: len(root.relative_to(top).parts)], start=1):
        present = (entry.name for entry in folder.iterdir() if entry.is_file())
        yield from ("../" * depth + name for name in (*present, *_MAY_APPEAR_ABOVE))


def _files_at(root: Path, path: str) -> Iterator[str]:
    yield path
    seen = 0
    for folder, subfolders, names in os.walk(os.path.normpath(root / path)):
        subfolders[:] = [name for name in subfolders if name != ".git" and not kinds.is_rebuildable(name)]
        yield from (os.path.relpath(os.path.join(folder, name), root) for name in (*names, "conftest.py"))
        seen += len(names)
        if seen > _MAX_OUTSIDE:
            return
