"""Find repositories, and run git in them without waking the user's hooks."""

import os
from pathlib import Path

from belay.base.errors import BelayError
from belay.base.text import one_line

TIMEOUT_S = 60
_OVERRIDES = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false", "core.safecrlf=false")
OPTIONS = tuple(word for setting in _OVERRIDES for word in ("-c", setting))
# Set inside git's own hooks, these would point us at another repository or at the user's index.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


class GitError(BelayError):
    """git is missing, took too long or refused."""


def top(folder: Path) -> Path | None:
    """Return the top of the working tree that holds *folder*."""
    return next((place for place in (folder, *folder.parents) if os.path.exists(place / ".git")), None)


def extent(root: Path) -> Path:
    """Return the folder that counts as the project: the whole repository, unless that is the user's home."""
    found = top(root)
    return root if found is None or found == Path.home().resolve() else found


def whole(root: Path) -> str:
    """Return the pathspec that means the whole project to a git that runs in *root*."""
    return os.path.relpath(extent(root), root)


def common_dir(worktree: Path) -> Path | None:
    """Return the folder that all the worktrees of a repository share."""
    private = worktree / ".git"
    try:
        if private.is_file():
            private = worktree / os.fsdecode(private.read_bytes()).removeprefix("gitdir:").strip()
        pointer = private / "commondir"
        return (private / os.fsdecode(pointer.read_bytes()).strip() if pointer.exists() else private).resolve()
    except OSError:
        return None


def run(cwd: Path, *args: str, stdin: str = "", **variables: str) -> str:
    """Return what `git ARGS` prints."""
    import subprocess

    env = {name: value for name, value in os.environ.items() if name not in _REDIRECTS} | variables
    command = ["git", *OPTIONS, *args]
    try:
        done = subprocess.run(
            command, cwd=cwd, env=env, input=os.fsencode(stdin), capture_output=True, timeout=TIMEOUT_S
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitError(f"`git {args[0]}` did not run in {cwd}: {one_line(str(error), 200)}") from error
    if done.returncode:
        raise GitError(f"`git {args[0]}` failed in {cwd}: {one_line(os.fsdecode(done.stderr), 200)}")
    return os.fsdecode(done.stdout)


def ls_files(cwd: Path, *args: str, **variables: str) -> list[str]:
    return run(cwd, "ls-files", "-z", *args, **variables).split("\0")[:-1]
