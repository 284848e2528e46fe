"""The user's files that have changed or gone during a loop, and that git cannot bring back."""

import os
from functools import cache

from belay.checkpoints import kinds
from belay.checkpoints.records import Change, Checkpoint, lineage
from belay.engines.embedded import going_back, saving
from belay.model.loop import Loop
from belay.model.replies.restores import Loss
from belay.operations.restore import runnable


def losses(loop: Loop, first: Checkpoint, last: Checkpoint, *, cwd: str) -> tuple[Loss, ...]:
    """Return them with the deleted ones first. Each way back is spelt for someone in *cwd*."""
    if first.root != last.root:  # a new worktree never had them
        return ()
    checkpoints = saving.checkpoints(loop)
    untracked = checkpoints.untracked_at_arming()

    def way_back(path: str, checkpoint: str | None = None) -> str:
        return runnable(going_back.command(loop, checkpoint, [path], cwd=cwd))

    @cache
    def changed_by(checkpoint: str) -> set[str]:
        return {change.path for change in checkpoints.changes(first.id, checkpoint)}

    found = {path: Loss(path, "deleted", None) for path in _gone_unsaved(first)}
    for change in checkpoints.changes(first.id, last.id):
        if change.kind != "added" and _is_unknown_to_git(change, untracked):
            is_gone = change.kind == "removed"
            found[change.path] = Loss(change.path, "deleted" if is_gone else "modified", way_back(change.path))
    for path, checkpoint in checkpoints.saved_and_gone().items():
        if path not in found:
            found[path] = Loss(path, "deleted", way_back(path, checkpoint))
        elif path in changed_by(checkpoint):
            found[path] = found[path]._replace(way_to_last=way_back(path, checkpoint))
    worth_naming = [loss for loss in found.values() if not kinds.is_log(loss.path)]
    return tuple(sorted(worth_naming, key=lambda loss: loss.change != "deleted"))


def _gone_unsaved(first: Checkpoint) -> list[str]:
    unsaved = [each.path for each in first.left_out if each.did_not_fit]
    return [path for path in unsaved if not os.path.lexists(f"{first.root}/{path}")]


def _is_unknown_to_git(change: Change, untracked: set[str] | None) -> bool:
    if untracked is None:  # with no repository, every edit would be listed
        return change.ignored or change.kind == "removed"
    return change.ignored or not untracked.isdisjoint(lineage(change.path))
