"""What the gate is told about the copies of a project: a loop's checkpoints, or with no loop the tree as it is."""

import os
from functools import cached_property
from pathlib import Path

from belay.checkpoints import Checkpoints, kinds
from belay.checkpoints.records import Coverage, contains


class OnlyGit:
    """Where there is no checkpoint, the only copies are the ones in the user's repository."""

    def watches(self, path: str) -> bool:
        return False

    def coverage(self, path: str) -> Coverage:
        return "rebuildable" if kinds.is_rebuildable(os.path.basename(path)) or _is_committed(path) else "unheld"

    def had_uncommitted_work(self, path: str) -> bool:
        return not _is_committed(path)


class LoopBackup:
    """A loop's checkpoints. They are of the folder that its checks run in, which may be only part of the project."""

    def __init__(self, checkpoints: Checkpoints) -> None:
        self.checkpoints = checkpoints

    def watches(self, path: str) -> bool:
        return contains(str(self.checkpoints.root), path)

    def coverage(self, path: str) -> Coverage:
        if self.watches(path):
            return self.checkpoints.coverage(path)
        return OnlyGit().coverage(path)

    def had_uncommitted_work(self, path: str) -> bool:
        if self.watches(path):
            return self.checkpoints.had_uncommitted_work(path)
        return OnlyGit().had_uncommitted_work(path)


class TreeAsItIs:
    """What a loop that was armed in *root* now would hold, if everything fitted."""

    def __init__(self, root: str) -> None:
        self._root = os.path.realpath(root)

    def watches(self, path: str) -> bool:
        return True

    def coverage(self, path: str) -> Coverage:
        return "rebuildable" if kinds.is_rebuildable(os.path.relpath(path, self._root)) else "held"

    def had_uncommitted_work(self, path: str) -> bool:
        relative = os.path.relpath(path, self._root)
        return self._uncommitted is None or any(contains(each, relative) for each in self._uncommitted)

    @cached_property
    def _uncommitted(self) -> list[str] | None:
        from belay.checkpoints import repository

        return repository.uncommitted(Path(self._root))


def _is_committed(path: str) -> bool:
    """Tell whether the user's repository has everything at *path* as it now is."""
    from belay.checkpoints import git  # most calls stay inside the loop's folder

    folder, name = os.path.split(path)
    try:
        return not git.in_project(Path(folder)).run("status", "--porcelain", "--ignored", "-unormal", "--", name)
    except (git.GitFailed, OSError):
        return False
