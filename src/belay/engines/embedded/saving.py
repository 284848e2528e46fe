"""Take a loop's checkpoints, and keep those of every loop within their total."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from belay.base import paths
from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.checkpoints import Checkpoints, limits
from belay.checkpoints.records import LeftOut
from belay.model.loop import Loop
from belay.model.states import LIVE
from belay.store import loops
from belay.store.connection import Store

KEPT_S = 30 * 86400
_MIGRATING_S = 5  # how long one arming may spend on the loops of belay 0.1.0
_NAMED = 3


def checkpoints(loop: Loop) -> Checkpoints:
    return Checkpoints(loop.folder, Path(loop.cwd))


def first(loop: Loop) -> str:
    """Return the checkpoint of the project as it was armed. For a loop of belay 0.1.0, this makes it."""
    saved = checkpoints(loop)
    found = loop.progress.first or saved.migrate()
    if not (found and saved.folder.exists()):
        raise BelayError(
            f"the checkpoints of {loop.slug} have been removed, as they are {KEPT_S // 86400} days after a loop ends "
            f"or when all loops' come to {limits.TOTAL_BYTES // limits.GB} GB. Nothing was changed."
        )
    return found


def begin(loop: Loop) -> tuple[str, list[str]]:
    """Take a new loop's first checkpoint, before any check runs. Return its id, and warnings for the user."""
    paths.private_dir("loops", loop.id)
    checkpoint = checkpoints(loop).begin()
    unsaved = [each for each in checkpoint.left_out if each.did_not_fit]
    return checkpoint.id, [_unsaved_warning(unsaved)] if unsaved else []


def take(loop: Loop) -> str:
    """Take a round's checkpoint, and return its id."""
    saved = checkpoints(loop)
    if not loop.progress.first:
        saved.migrate()
    checkpoint = saved.take()
    with suppress(BelayError):  # packing needs room too, and the next round tries again
        saved.prune()
    return checkpoint.id


def fingerprint(loop: Loop) -> str:
    """Return a value that changes when the work does. A project that cannot be read counts as changed."""
    try:
        return checkpoints(loop).fingerprint()
    except BelayError:
        return os.urandom(8).hex()


def sharing(store: Store, loop: Loop) -> list[Loop]:
    """Return the other loops that are at work on some of the same files."""
    here = Path(loop.cwd)
    return [
        other
        for other in loops.in_project(store, loop.cwd, LIVE)
        if other.id != loop.id and (here.is_relative_to(other.cwd) or Path(other.cwd).is_relative_to(here))
    ]


def prune(store: Store, *, now: float) -> None:
    """Remove what ended loops no longer need, then whatever else it takes to fit the total."""
    deadline = time.monotonic() + _MIGRATING_S
    remaining = []
    for folder in paths.belay_dir().glob("loops/loop_*/"):
        with suppress(BelayError, OSError):
            loop = loops.get(store, folder.name)
            if loop is None:  # it is being armed, or its arming was killed
                if folder.stat().st_mtime < now - KEPT_S:
                    _remove(folder)
            elif not loop.unfinished and loop.changed_at < now - KEPT_S:
                discard(loop)
            else:
                remaining.append(loop)
                if not loop.progress.first and time.monotonic() < deadline:
                    checkpoints(loop).migrate()
    _fit_total(sorted(remaining, key=lambda loop: (loop.is_live, loop.unfinished, loop.changed_at)))


def discard(loop: Loop) -> None:
    _remove(loop.folder)
    shutil.rmtree(loop.place.log_dir, ignore_errors=True)


def _remove(folder: Path) -> None:
    from belay.checkpoints import migration

    migration.forget(folder)
    shutil.rmtree(folder, ignore_errors=True)


def _fit_total(expendable_first: list[Loop]) -> None:
    """Thin the loops to their kept checkpoints, and if that is not enough, remove those of ended loops."""
    sizes = {loop.id: checkpoints(loop).size() for loop in expendable_first}
    for loop in expendable_first:
        if sum(sizes.values()) <= limits.TOTAL_BYTES:
            return
        with suppress(BelayError):
            checkpoints(loop).prune(room=0)
        sizes[loop.id] = checkpoints(loop).size()
    for loop in expendable_first:
        if loop.is_live or sum(sizes.values()) <= limits.TOTAL_BYTES:
            return
        _remove(loop.folder)
        del sizes[loop.id]


def _unsaved_warning(unsaved: list[LeftOut]) -> str:
    named = "; ".join(f"{one_line(each.path, 50)} ({each.why})" for each in unsaved[:_NAMED])
    more = f"; and {len(unsaved) - _NAMED} more" if len(unsaved) > _NAMED else ""
    return f"The checkpoints do not hold {named}{more}. belay cannot bring that back, so the gate guards it."
