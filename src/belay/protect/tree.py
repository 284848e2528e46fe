"""The files of a project, and whether any of them changed."""

import hashlib
import os
import stat
from collections.abc import Container, Iterator
from pathlib import Path

from belay.base.errors import BelayError
from belay.protect import git

MAX_FILES = 250_000
# Past these, size and time stand in for content: reading would cost more than it tells.
MAX_READ_FILES = 2_000
MAX_READ_BYTES = 1 << 20

NOISE_FOLDERS = frozenset(
    """
    .git .hg .svn .jj .belay .idea .cache __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox
    .venv .eggs htmlcov site-packages node_modules .yarn .pnpm-store .next .nuxt .svelte-kit .turbo .vite
    .parcel-cache .nyc_output .gradle .terraform
    """.split()  # noqa: SIM905
)
NOISE_ENDINGS = (
    *(".log", "nohup.out", ".pid", ".pyc", ".swp", ".DS_Store", ".coverage", ".eslintcache", ".tsbuildinfo"),
    *("-journal", "-wal", "-shm", ".egg-info", ".claude/worktrees", ".claude/settings.local.json"),
)
# These are also plausible names for source folders, so they count as output only at the top or beside a manifest.
OUTPUT_FOLDERS = frozenset({"build", "dist", "target", "coverage", "vendor", "logs", "tmp"})
_MANIFESTS = frozenset({"package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "build.gradle"})
_NOT_SOURCE_MARKS = frozenset({"pyvenv.cfg", "CACHEDIR.TAG", "conda-meta"})


def fingerprint(root: Path) -> str:
    """Return a value that changes when any file changes, leaving out what is ignored, cached or logged."""
    listing = sorted(contents(root, max_read=MAX_READ_FILES).items())
    return hashlib.sha256(os.fsencode("\0".join(map("\0".join, listing)))).hexdigest()


def other_worktree(root: Path, cwd: Path) -> Path | None:
    """Return the worktree that holds *cwd*, if it is another worktree of *root*'s repository."""
    ours, theirs = git.top(root.resolve()), git.top(cwd.resolve())
    if ours is None or theirs is None or ours == theirs:
        return None
    shared = git.common_dir(ours)
    return theirs if shared and shared == git.common_dir(theirs) else None


def contents(root: Path, *, max_read: int = MAX_FILES) -> dict[str, str]:
    """Map each file that is not ignored to an id of its content. Paths are relative to *root*."""
    root = root.resolve()
    ids, unknown = _ask_git(root)
    if not ids and not unknown:  # no repository, or one that ignores this folder
        unknown = list(walk(root))
    max_bytes = MAX_READ_BYTES if len(unknown) <= max_read else -1
    for path in unknown:
        if content_id := _content_id(f"{root}/{path}", max_bytes):
            ids[path] = content_id
    return ids


def walk(root: Path, skip: Container[str] = (), *, start: str = "", logs: bool = False) -> Iterator[str]:
    """Yield the files under *root*, whatever git thinks of them, without noise and the folders in *skip*."""
    noise = tuple(ending for ending in NOISE_ENDINGS if not (logs and ending == ".log"))
    pending, count = [start], 0
    while pending:
        prefix = pending.pop()
        entries = _entries(f"{root}/{prefix}")
        if prefix != start and not _NOT_SOURCE_MARKS.isdisjoint(entries):
            continue
        count += len(entries)
        if count > MAX_FILES:
            raise _too_many_files(root)
        holds_output = prefix == start or not _MANIFESTS.isdisjoint(entries)
        for name, is_folder in entries.items():
            path = prefix + name
            if name in NOISE_FOLDERS or path.endswith(noise):
                continue
            if not is_folder:
                yield path
            elif path not in skip and not (holds_output and name in OUTPUT_FOLDERS):
                pending.append(f"{path}/")


def _too_many_files(root: Path) -> BelayError:
    return BelayError(
        f"{root} holds more than {MAX_FILES:,} files, too many to watch. "
        "Arm the loop in the project's own folder, or list the bulky folders in .gitignore."
    )


def untracked_options(root: Path) -> list[str]:
    """Return the end of a `git ls-files` line that adds the project's untracked files, without noise."""
    noise = [*NOISE_FOLDERS, *(f"**/*{ending}" for ending in NOISE_ENDINGS)]
    return ["--others", "--exclude-standard", *(f"--exclude={name}" for name in noise), "--", git.whole(root)]


def _ask_git(root: Path) -> tuple[dict[str, str], list[str]]:
    """Return the ids that git's index vouches for, and the files that have to be read."""
    ids: dict[str, str] = {}
    unknown: list[str] = []
    if git.top(root) is None:
        return ids, unknown
    try:
        lines = git.ls_files(root, "-v", "--stage", "--modified", *untracked_options(root))
    except git.GitError:
        return ids, unknown
    for line in lines:
        details, _, path = ("", "", line[2:]) if line[0] == "?" else line.partition("\t")
        if details.startswith("H 1") and not details.startswith("H 160000"):
            ids[path] = details.split()[2]
        elif os.path.isdir(root / path) and not os.path.islink(root / path):  # a repository within this one
            unknown += walk(root, start=os.path.join(path, ""))
        else:
            ids.pop(path, None)
            unknown.append(path)
    if len(ids) + len(unknown) > MAX_FILES:
        raise _too_many_files(root)
    return ids, unknown


def _entries(folder: str) -> dict[str, bool]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
    except OSError:
        return {}


def _content_id(path: str, max_bytes: int) -> str | None:
    """Return the id that git would give the file, so that staging or committing it changes nothing."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    data = read(path) if status.st_size <= max_bytes else None
    if data is None:
        return f"{status.st_size}:{status.st_mtime_ns}"
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def read(path: str | Path) -> bytes | None:
    """Return a file's bytes or a link's target, and None for anything else, such as a pipe that would block."""
    try:
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            return os.fsencode(os.readlink(path))
        if not stat.S_ISREG(mode):
            return None
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def decode(data: bytes | None) -> str:
    return (data or b"").decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
