"""What has changed between two of a loop's checkpoints."""

from pathlib import Path

from belay.engines.context import Context
from belay.engines.embedded import going_back, saving
from belay.model.replies.restores import Diff, DiffedFile, Point
from belay.operations import lookup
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
    return Diff(loop.slug, old, new, files, None if stat else checkpoints.exact_patch(old.checkpoint, new.checkpoint))
