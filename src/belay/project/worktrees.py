"""Tell the working trees of one repository from other folders."""

import os
from pathlib import Path

from belay.project.root import project_root


def other_worktree(root: str, cwd: str) -> str | None:
    """Return the top of the working tree that holds *cwd*, if that is another tree of *root*'s repository."""
    top = project_root(Path(cwd))
    return top if top != root and _shared_folder(top) == _shared_folder(root) else None


def _shared_folder(top: str) -> Path:
    """Return the .git folder that all the working trees of a repository share."""
    own = Path(top, ".git")
    try:
        if own.is_file():
            own = Path(top, os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip())
        return (own / os.fsdecode((own / "commondir").read_bytes()).strip()).resolve()
    except OSError:
        return own.resolve()
