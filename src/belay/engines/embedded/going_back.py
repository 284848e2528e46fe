"""Name a loop's checkpoints as the user does, and spell the command that goes back to one."""

import os
import shlex
from collections.abc import Sequence

from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.checkpoints.notes import UNDONE
from belay.checkpoints.project import BEST
from belay.engines.embedded import saving
from belay.model.loop import Loop
from belay.model.replies.restores import Point
from belay.store import rounds
from belay.store.connection import Store

_SHORT_ID = 10
_SHORTEST_ID = 7


def arming(loop: Loop) -> Point:
    return Point(saving.first(loop), "at arming")


def task_start(loop: Loop) -> Point:
    """Return what the work is judged against: arming, or in a plan the start of the current task."""
    if loop.progress.start in ("", loop.progress.first):
        return arming(loop)
    return Point(loop.progress.start, "at the start of this task")


def find(store: Store, loop: Loop, name: str) -> Point:
    """Return the checkpoint that *name* means: a round's number, `best`, `undone`, or the start of an id."""
    armed = arming(loop)
    checkpoints = saving.checkpoints(loop)
    held = checkpoints.ids()
    if name == "0":
        return armed
    if name == BEST and loop.progress.scores:
        number = loop.progress.scores.best_round
        return Point(checkpoints.kept(BEST) or _of_round(store, loop, number, held), f"at the best round, {number}")
    if name == BEST:
        raise BelayError(f"{loop.slug} has no metric, so no round is the best. Nothing was changed.")
    if name == UNDONE and (undone := checkpoints.kept(UNDONE)):
        return Point(undone, "before the last restore")
    if name.isdecimal() and len(name) < _SHORTEST_ID:
        return Point(_of_round(store, loop, int(name), held), f"at round {int(name)}")
    matches = [each for each in held if each.startswith(name)]
    if len(name) >= _SHORTEST_ID and len(matches) == 1:
        return Point(matches[0], f"at checkpoint {short(matches[0])}")
    raise BelayError(
        f"{loop.slug} has no checkpoint called '{one_line(name, 60)}', or no longer has it. Nothing was changed. "
        "Give a round's number, best, or an id that belay has printed."
    )


def rolled_back(store: Store, loop: Loop, name: str | None) -> list[str]:
    """Return the files that belay rolled back after the round *name*, if it did."""
    is_a_round = name is not None and name.isdecimal() and len(name) < _SHORTEST_ID
    found = rounds.numbered(store, loop.id, int(name)) if name and is_a_round else None
    if not (found and found.rolled_back_to):
        return []
    changes = saving.checkpoints(loop).changes(found.rolled_back_to, found.checkpoint)
    return [change.path for change in changes if not change.ignored]


def short(checkpoint: str) -> str:
    return checkpoint[:_SHORT_ID]


def command(loop: Loop, to: str | None = None, paths: Sequence[str] | None = None, *, cwd: str | None = None) -> str:
    """Return the shell line that restores *paths*, or all files, from the checkpoint *to*, or from arming.

    The paths are spelt for someone in *cwd*, or in full if it is not known where the line will be run.
    """
    words = ["belay", "restore"]
    words += ["--all"] if paths is None else [_spelt(os.path.join(loop.cwd, path), cwd) for path in paths]
    if to:
        words += ["--to", short(to)]
    return shlex.join([*words, "--goal", loop.slug])


def _spelt(path: str, cwd: str | None) -> str:
    name = os.path.relpath(path, cwd) if cwd else os.path.normpath(path)
    return f"./{name}" if name.startswith("-") else name


def _of_round(store: Store, loop: Loop, number: int, held: list[str]) -> str:
    last = rounds.next_number(store, loop.id) - 1
    if number > last:
        raise BelayError(f"the last round of {loop.slug} is {last}, and arming is 0. Nothing was changed.")
    found = rounds.numbered(store, loop.id, number)
    if found is None or found.checkpoint not in held:
        raise BelayError(
            f"no checkpoint is kept of round {number} of {loop.slug}. Nothing was changed. "
            "Choose a later round, or 0 for arming."
        )
    return found.checkpoint
