"""belay rolls the tree back by itself only when nobody is there. It never moves HEAD."""

import time
from typing import Literal

from belay.base.text import one_line
from belay.engines.context import Context
from belay.engines.embedded import going_back, saving, verdict
from belay.model.loop import Loop
from belay.model.records import Happening, Round
from belay.store import journal, loops, rounds

_NAMED_FILES = 200


class NotRolledBack(Exception):
    """The tree is not what it should be, so the work cannot go on. The message says why."""


def roll_back(
    context: Context, loop: Loop, checkpoint: str, *, left: Round, kind: Literal["set-aside", "put-back"], note: str
) -> Happening:
    """Make the tree what it was at *checkpoint*, and record the round that it *left* as the way back."""
    checkpoints = saving.checkpoints(loop)
    with verdict.own_files(context, loop):
        now = checkpoints.take()
        if now.branch != checkpoints.get(checkpoint).branch:
            raise NotRolledBack("the branch has changed, so nothing was touched")
        if others := saving.sharing(context.store, loop):
            raise NotRolledBack(f"the loop {others[0].slug} works in this folder too, so nothing was touched")
        paths = [change.path for change in checkpoints.changes(checkpoint, now.id) if not change.ignored]
        left = left._replace(occasion="set-aside", checkpoint=now.id, rolled_back_to=checkpoint)
        happening = _record(context, loop, left, Happening(time.time(), kind, note=note), paths)
        failures = [each for each in checkpoints.restore(checkpoint).left if each.is_a_failure] if paths else []
    if failures:
        raise NotRolledBack(f"{one_line(failures[0].path, 100)} could not be put back ({failures[0].why})")
    return happening


def _record(context: Context, loop: Loop, left: Round, happening: Happening, paths: list[str]) -> Happening:
    """The way back is on record before a file is touched."""
    with context.store.transaction():
        number = rounds.add(context.store, loop.id, left).number
        way_back = going_back.command(loop, str(number), ()) if paths else ""
        happening = happening._replace(paths=tuple(paths[:_NAMED_FILES]), way_back=way_back, round=number)
        journal.add(context.store, loop.id, happening)
        latest = loops.get(context.store, loop.id)
        if paths and latest and latest.progress.step:  # the stop may be cut short before the next task begins
            step = latest.progress.step._replace(set_aside=number)
            loops.save(context.store, latest._replace(progress=latest.progress._replace(step=step)))
    checkpoints = saving.checkpoints(loop)
    checkpoints.keep(f"round-{number}", left.checkpoint)
    checkpoints.keep(f"round-{number}-base", left.rolled_back_to)
    return happening
