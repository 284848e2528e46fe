"""belay rolls the tree back by itself only when nobody is there. It never moves HEAD."""

import time
from typing import Literal

from belay.engines.context import Context
from belay.engines.embedded import saving, verdict
from belay.model.loop import Loop
from belay.model.records import Happening, Round
from belay.store import journal, rounds

_NAMED_FILES = 200


def roll_back(
    context: Context, loop: Loop, checkpoint: str, *, left: Round, kind: Literal["set-aside", "put-back"], note: str
) -> Happening | None:
    """Make the tree what it was at *checkpoint*, and record the round that it *left* as the way back.

    Return None, with nothing changed, if the branch is no longer the one that the checkpoint was taken on.
    """
    checkpoints = saving.checkpoints(loop)
    with verdict.own_files(context, loop):
        now = checkpoints.take()
        if now.branch != checkpoints.get(checkpoint).branch:
            return None
        paths = [change.path for change in checkpoints.changes(checkpoint, now.id) if not change.ignored]
        # The way back is on record before a file is touched.
        with context.store.transaction():
            kept = rounds.add(context.store, loop.id, left._replace(occasion="set-aside", checkpoint=now.id))
            way_back = f"belay restore --all --to {kept.number}" if paths else ""
            happening = Happening(
                time.time(), kind, note=note, paths=tuple(paths[:_NAMED_FILES]), way_back=way_back, round=kept.number
            )
            journal.add(context.store, loop.id, happening)
        checkpoints.keep(f"round-{kept.number}", now.id)
        if paths:
            checkpoints.restore(checkpoint)
    return happening
