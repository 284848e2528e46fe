"""Tell whether the agent has moved to another worktree."""

import os
from pathlib import Path

from belay.checkpoints import repository


def other_worktree(root: Path, cwd: Path) -> Path | None:
    """Return the worktree that holds *cwd*, if it is another worktree of *root*'s repository."""
    ours, theirs = repository.top(root.resolve()), repository.top(cwd.resolve())
    if ours is None or theirs is None or ours == theirs:
        return None
    shared = _common_dir(ours)
    return theirs if shared and shared == _common_dir(theirs) else None


def _common_dir(worktree: Path) -> Path | None:
    private = worktree / ".git"
    try:
        if private.is_file():
            private = worktree / os.fsdecode(private.read_bytes()).removeprefix("gitdir:").strip()
        pointer = private / "commondir"
        return (private / os.fsdecode(pointer.read_bytes()).strip() if pointer.exists() else private).resolve()
    except OSError:
        return None
