"""Questions for the user's own repository. Nothing here writes to it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from belay.checkpoints import git, kinds
from belay.checkpoints.git import Git, GitFailed

_LIST_IGNORED = (
    *("ls-files", "-z", "--others", "--ignored", "--exclude-standard"),
    *(f"--exclude={name}" for name in sorted(kinds.CACHE_FOLDERS)),
    *(f"--exclude=*{ending}" for ending in kinds.CACHE_ENDINGS),
)
_LOOKS_IN_UNTRACKED_FOLDERS = (2, 32)  # before this git, `--directory` misses the ignored files in them


class Position(NamedTuple):
    branch: str | None
    head: str | None


def top(folder: Path) -> Path | None:
    """Return the top of the working tree that holds *folder*."""
    return next((place for place in (folder, *folder.parents) if os.path.exists(place / ".git")), None)


def position(root: Path) -> Position:
    """Return the branch and the commit that are checked out around *root*."""
    if top(root) is None:
        return Position(None, None)
    theirs = git.in_project(root)
    try:
        head, ref = os.fsdecode(theirs.run("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")).split()[:2]
    except GitFailed:  # there is no commit yet, or git does not trust this repository
        return Position(_unborn_branch(theirs), None)
    return Position(None if ref == "HEAD" else ref.removeprefix("refs/heads/"), head)


def _unborn_branch(theirs: Git) -> str | None:
    try:
        return os.fsdecode(theirs.run("symbolic-ref", "--short", "HEAD")).strip()
    except GitFailed:
        return None


def ask_ignored(folder: Path, private: Git) -> Callable[[], list[str]]:
    """Start listing what is ignored under *folder*, and return the function that waits for the list.

    A folder stands for all that is in it, and untracked caches count as ignored. If no repository answers for
    *folder*, the *private* one reads its .gitignore files.
    """
    theirs = git.in_project(folder)
    process = theirs.start(*_LIST_IGNORED, "--directory") if top(folder) else None

    def wait() -> list[str]:
        answering = theirs
        try:
            listed = git.fields(git.finish(process)) if process else ["./"]
        except GitFailed:
            listed = ["./"]
        if listed == ["./"]:  # which is also what a repository says that ignores this whole folder
            answering = private._replace(cwd=folder).with_env(GIT_WORK_TREE=str(folder))
            listed = git.fields(answering.run(*_LIST_IGNORED, "--directory"))
        if git.version() < _LOOKS_IN_UNTRACKED_FOLDERS:
            listed += git.fields(answering.run(*_LIST_IGNORED))
        return [path for path in listed if path != "./"]

    return wait


def tracks_anything(folder: Path) -> bool:
    try:
        return bool(top(folder) and git.in_project(folder).run("ls-files", "-z"))
    except GitFailed:
        return False


def is_linked_worktree(folder: Path) -> bool:
    """Say whether `git worktree add` made *folder*. A submodule has a .git file too, but shares nothing."""
    try:
        pointer = os.fsdecode((folder / ".git").read_bytes())
    except OSError:
        return False
    return os.path.exists(folder / pointer.removeprefix("gitdir:").strip() / "commondir")


def uncommitted(root: Path) -> list[str] | None:
    """Return the paths under *root* that are modified, staged or untracked, or None if no repository can say."""
    found = status(root)
    return None if found is None else list(found)


def status(root: Path) -> dict[str, bool] | None:
    """Map each of the `uncommitted` paths to whether it is untracked."""
    root = root.resolve()
    found = top(root)
    if found is None:
        return None
    try:
        output = git.in_project(root).run("status", "--porcelain", "-z", "--no-renames", "-unormal", "--", ".")
    except GitFailed:
        return None
    prefix = "" if found == root else f"{root.relative_to(found)}/"
    named = {line[3:]: line.startswith("??") for line in git.fields(output)}
    return {path.removeprefix(prefix) if path.startswith(prefix) else "": flag for path, flag in named.items()}
