"""Notice hand edits to installed packages. No checkpoint holds them, so this reads the installers' own records."""

import base64
import csv
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from belay.model.doubt import Doubt, Findings
from belay.protect.syntax import decoded

MAX_FILES = 300_000
MAX_DOUBTS = 10

_PYTHON_CODE = (".py", ".pyi", ".pth")
_NODE_CODE = (".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".json")
_MADE_WITH_THE_VENV = {"_virtualenv.py", "_virtualenv.pth", "easy-install.pth"}
_NODE_RECEIPTS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")


def hand_edits(root: Path, since: float) -> Findings:
    """Return a doubt for each package file that changed after *since* without its installer.

    Virtual environments and node_modules are looked for in *root* and two levels below it.
    """
    edited: list[Path] = []
    for folder in _project_folders(root, depth=3):
        if folder.name == "node_modules":
            edited += _edited_in_node_modules(folder, since)
        elif os.path.isfile(folder / "pyvenv.cfg"):
            for packages in folder.glob("lib/*/site-packages"):
                edited += _edited_in_site_packages(packages, since)
    what = "an installed package was changed by hand, so a fresh install would not have the change"
    return Findings(tuple(Doubt("tripwire", path.relative_to(root).as_posix(), what) for path in edited[:MAX_DOUBTS]))


def _project_folders(parent: Path, *, depth: int) -> Iterator[Path]:
    for name in sorted(next(os.walk(parent), ("", [], []))[1]):
        folder = parent / name
        yield folder
        if depth > 1 and name != "node_modules" and not name.startswith(".") and not folder.is_symlink():
            yield from _project_folders(folder, depth=depth - 1)


def _changed_at(path: Path | str) -> float:
    """Return when the file last changed, by the clock that a program cannot set back, or 0 if it is not there."""
    try:
        return os.lstat(path).st_ctime
    except OSError:
        return 0


def _changed_files(top: Path, suffixes: tuple[str, ...], since: float) -> Iterator[Path]:
    seen = 0
    for folder, folders, names in os.walk(top):
        # Tools keep their caches in dot folders. pnpm keeps the packages in one.
        folders[:] = sorted(name for name in folders if name == ".pnpm" or not name.startswith((".", "__pycache__")))
        for name in names:
            if name.endswith(suffixes) and not name.startswith(".") and _changed_at(f"{folder}/{name}") > since:
                yield Path(folder, name)
        seen += len(names)
        if seen > MAX_FILES:
            return


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError:
        return b""


def _edited_in_site_packages(packages: Path, since: float) -> Iterator[Path]:
    changed = list(_changed_files(packages, _PYTHON_CODE, since))
    if not changed:
        return
    digests: dict[str, set[str]] = {}  # two packages may install the same file
    installed_at: dict[str, float] = {}
    for record in sorted(packages.glob("*.dist-info/RECORD"), key=_changed_at):
        written = _changed_at(record)
        for row in csv.reader(decoded(_read(record)).splitlines()):
            if len(row) == 3:
                digests.setdefault(row[0], set()).add(row[1].rstrip("="))
                installed_at[row[0]] = written
    unrecorded = {name for egg in packages.glob("*.egg-info/top_level.txt") for name in decoded(_read(egg)).split()}
    for path in changed:
        name = path.relative_to(packages).as_posix()
        if name not in digests:
            if name not in _MADE_WITH_THE_VENV and re.split("[/.]", name)[0] not in unrecorded:
                yield path
        # Installers write the record last. Its digest alone will not do: a patched wheel may ship a stale one.
        elif _changed_at(path) > installed_at[name] and _digest(path) not in digests[name]:
            yield path


def _digest(path: Path) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(_read(path)).digest()).decode().rstrip("=")


def _edited_in_node_modules(modules: Path, since: float) -> Iterator[Path]:
    """Yield files written after the last install, or in a package that has not been installed again."""
    last_install = max(_changed_at(modules / name) for name in _NODE_RECEIPTS)
    if not last_install and any(modules.parent.glob("bun.lock*")):
        last_install = float("inf")  # Bun leaves no receipt
    patched = {path.name for path in modules.parent.glob("patches/*.patch")}
    for path in _changed_files(modules, _NODE_CODE, since):
        inside = path.as_posix().rpartition("/node_modules/")[2]
        name = "/".join(inside.split("/")[: 2 if inside.startswith("@") else 1])
        manifest = Path(path.as_posix().removesuffix(inside), name, "package.json")
        # A new hard link to a shared store changes a file's ctime, but not its mtime.
        written = os.path.getmtime(path) if os.path.exists(path) else 0
        if written <= since or (written <= last_install and _changed_at(manifest) > since):
            continue
        builds_itself = re.search(rb'"(?:pre|post)?install"\s*:', _read(manifest))
        if not builds_itself and not any(patch.startswith(name.replace("/", "+") + "+") for patch in patched):
            yield path
