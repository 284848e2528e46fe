"""What has changed between two of a loop's checkpoints."""

import os
from pathlib import Path

from belay.checkpoints import kinds
from belay.checkpoints.records import Change, Checkpoint, contains
from belay.engines.context import Context
from belay.engines.embedded import going_back, saving
from belay.model.loop import Loop
from belay.model.replies.restores import Diff, DiffedFile, Loss, Point
from belay.operations import lookup
from belay.operations.restore import runnable
from belay.protect import swap


def diff(
    context: Context, *, goal: str | None = None, since: str = "0", to: str | None = None, stat: bool = False
) -> Diff:
    """Compare arming, or the checkpoint *since*, with the project as it is now, or with the checkpoint *to*."""
    loop = lookup.with_checks(context, goal)
    checkpoints = saving.checkpoints(loop)
    old = going_back.find(context.store, loop, since)
    if to is None:
        with swap.unswapped(Path(loop.cwd)):
            new = Point(checkpoints.take().id, "now")
    else:
        new = going_back.find(context.store, loop, to)
    files = tuple(DiffedFile(*each) for each in checkpoints.diffstat(old.checkpoint, new.checkpoint))
    return Diff(loop.slug, old, new, files, None if stat else checkpoints.patch(old.checkpoint, new.checkpoint))


def losses(loop: Loop, first: Checkpoint, last: Checkpoint, *, cwd: str) -> tuple[Loss, ...]:
    """Return the ignored and untracked files that have changed or gone, those that have gone first.

    Each way back is spelt for someone in *cwd*.
    """
    if first.root != last.root:  # a new worktree never had them
        return ()
    checkpoints = saving.checkpoints(loop)
    untracked = checkpoints.untracked_at_arming()

    def is_only_here(change: Change) -> bool:
        if untracked is None:  # with no repository, every edit would be listed
            return change.ignored or change.kind == "removed"
        return change.ignored or any(contains(each, change.path) for each in untracked)

    def way_back(path: str, checkpoint: str | None = None) -> str:
        return runnable(going_back.command(loop, checkpoint, [path], cwd=cwd))

    found = [
        Loss(each.path, "deleted", None)
        for each in first.left_out
        if each.did_not_fit and each not in last.left_out and not os.path.lexists(f"{first.root}/{each.path}")
    ]
    for change in checkpoints.changes(first.id, last.id):
        if change.kind != "added" and is_only_here(change):
            found.append(
                Loss(change.path, "deleted" if change.kind == "removed" else "modified", way_back(change.path))
            )
    since_arming = {loss.path for loss in found}
    for path, checkpoint in checkpoints.saved_and_gone().items():
        if path not in since_arming:
            found.append(Loss(path, "deleted", way_back(path, checkpoint)))
    worth_naming = [loss for loss in found if not kinds.is_log(loss.path)]
    return tuple(sorted(worth_naming, key=lambda loss: loss.change != "deleted"))
