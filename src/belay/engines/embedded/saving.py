"""Keep a loop's copies of its project."""

import os
import shutil
from pathlib import Path

from belay.base import paths
from belay.base.errors import BelayError
from belay.checkpoints import Checkpoints
from belay.model.loop import Loop
from belay.protect import record, tree
from belay.store import loops
from belay.store.connection import Store

KEPT_S = 30 * 86400


def checkpoints(loop: Loop) -> Checkpoints:
    return Checkpoints(loop.folder, Path(loop.cwd))


def begin(loop: Loop) -> tuple[str, list[str]]:
    """Take a new loop's first checkpoint, before any check runs. Return its id, and warnings for the user."""
    paths.private_dir("loops", loop.id)
    return checkpoints(loop).begin().id, []


def take(loop: Loop) -> str:
    """Take a round's checkpoint, and return its id."""
    return checkpoints(loop).take().id if loop.progress.first else ""


def fingerprint(loop: Loop) -> str:
    """A project that has grown too large to watch counts as changed, and so never as stalled."""
    try:
        return tree.fingerprint(Path(loop.cwd))
    except BelayError:
        return os.urandom(8).hex()


def prune(store: Store, *, now: float) -> None:
    for loop in loops.in_state(store, ["converged", "disarmed"], limit=20, before=now - KEPT_S):
        if loop.folder.exists():
            discard(loop)


def discard(loop: Loop) -> None:
    record.discard(loop.folder)
    for folder in (loop.folder, loop.place.log_dir):
        shutil.rmtree(folder, ignore_errors=True)
