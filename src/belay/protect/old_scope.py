"""Where protected files are looked for."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from belay.protect import git, tree
from belay.protect import old_roles as roles
from belay.protect.calls import simple_commands

# Tests that git tracks in one of these are the project's own. Those in vendor and dist are still copies.
_MAY_HOLD_TESTS = tree.OUTPUT_FOLDERS - {"vendor", "dist"}


class Scope(NamedTuple):
    """Fixed at arming, so that a later .gitignore hides nothing. Paths are relative to the loop's root."""

    patterns: list[str]  # `protect` in belay.toml
    ignored: list[str]  # folders that git ignored
    outside: list[str]  # what the checks name outside the root
    unlikely: list[str]  # folders that hold committed tests, though they are named like output

    def paths(self, root: Path) -> set[str]:
        """Return every file that could have a role."""
        # What a pattern names outright counts even in an ignored or output folder.
        named = (os.path.normpath(re.sub(r"[^/]*[*?[].*", "", pattern).strip("/")) for pattern in self.patterns)
        ways_back = ("../" * depth + place.name for depth, place in enumerate((root, *root.parents), start=1))
        skip = {*self.ignored, *ways_back}
        found = {*tree.walk(root, skip, logs=True), *_settings_above(root)}  # a log may be a golden file
        linked = [path for path in found if path.rpartition("/")[2] in roles.TEST_FOLDERS]
        found.update(*(_files_at(root, start, set()) for start in named if start != "."))
        found.update(*(_files_at(root, start, skip) for start in (*self.outside, *self.unlikely, *linked)))
        return found


def survey(root: Path, commands: Iterable[str], patterns: Iterable[str]) -> Scope:
    outside = {start for command in commands for place in _places(root, command) for start in _way_to(root, place)}
    return Scope(list(patterns), _ignored_folders(root), sorted(outside), _unlikely_folders(root))


def _places(root: Path, command: str) -> Iterator[Path]:
    """Yield the paths on a check's command line. An absolute one counts only inside the project."""
    folder = root
    for words in simple_commands(command):
        for word in words:
            place = Path(os.path.normpath(folder / word.partition("::")[0].partition("*")[0].removesuffix("...")))
            if os.path.exists(place) and (not os.path.isabs(word) or place.is_relative_to(git.extent(root))):
                yield place
        if words[0] == "cd":
            folder /= words[-1]


def _way_to(root: Path, place: Path) -> Iterator[str]:
    """Yield *place* if it is outside *root*, with each folder on the way up to it. The home folder is no project."""
    if place.is_relative_to(root) or Path.home().resolve().is_relative_to(place):
        return
    path = os.path.relpath(place, root)
    yield path
    if root.is_relative_to(place):  # a walk from there skips the whole branch that leads back to the root
        yield from ("/".join([".."] * depth) for depth in range(1, path.count("..")))


def _files_at(root: Path, start: str, skip: set[str]) -> Iterator[str]:
    if os.path.isdir(root / start):
        yield from tree.walk(root, skip, start=f"{start}/", logs=True)
    elif os.path.isfile(root / start):
        yield start


def _settings_above(root: Path) -> Iterator[str]:
    """Tools also read configuration from the folders above, as far as the top of the repository."""
    role_of = roles.classifier()
    for depth, folder in enumerate(root.parents[: len(root.relative_to(git.extent(root)).parts)], start=1):
        for name in os.listdir(folder):
            if role_of(name) in (roles.OPTIONS, roles.RECIPES) or name == "conftest.py":
                yield "../" * depth + name


def _unlikely_folders(root: Path) -> list[str]:
    role_of = roles.classifier()
    tracked = _listed(root, "--", *(f":(glob)**/{name}/**" for name in _MAY_HOLD_TESTS))
    folders = {os.path.dirname(path) for path in tracked if role_of(path) in (roles.CODE, roles.DATA)}
    copies = tree.NOISE_FOLDERS | tree.OUTPUT_FOLDERS - _MAY_HOLD_TESTS
    return sorted(folder for folder in folders if copies.isdisjoint(folder.split("/")))


def _ignored_folders(root: Path) -> list[str]:
    ignored = _listed(root, "--others", "--ignored", "--exclude-standard", "--directory", git.whole(root))
    return [path[:-1] for path in ignored if path.endswith("/") and path.lstrip("./") not in ("tests/", "test/")]


def _listed(root: Path, *options: str) -> list[str]:
    try:
        return git.ls_files(root, *options) if git.top(root) else []
    except git.GitError:
        return []
