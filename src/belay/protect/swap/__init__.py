"""Put other files in the place of the project's for one run, and bring the project's back whatever happens.

The run happens in the project itself, because a copy is not the project to an absolute path or a virtual environment.
A journal is on disk before the first file moves. If belay dies, a process that it left for the purpose follows the
journal back, and if that dies too, so does the next hook or command.
"""

import fcntl
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from belay.base.errors import BelayError
from belay.base.paths import belay_dir, open_lock, private_dir

if TYPE_CHECKING:
    from belay.protect.swap.journal import StandIn

MAX_WAIT_S = 3600
_POLL_S = 0.1
_SWAPS = "swaps"

# Called again and again while another process has the tree. It may raise, to give up.
Waiting = Callable[[], None]


@contextmanager
def swapped(
    root: Path, files: Mapping[str, "StandIn | None"], *, keep_in: Path, waiting: Waiting = lambda: None
) -> Iterator[None]:
    """Make each of *files* its stand-in, or hide it if that is None, until the block ends.

    Whatever is written to one of them meanwhile is saved under *keep_in*. Raises BelayError, with the project's own
    files in place, if the swap cannot be made.
    """
    from belay.protect.swap import journal, standby

    name = _name_for(root)
    folder = private_dir(_SWAPS) / name
    with standby.standing_by(folder), _locked(name, fcntl.LOCK_EX, waiting):
        journal.follow_back(folder)
        try:
            journal.swap_in(folder, root, files, keep_in)
            yield
        finally:
            journal.follow_back(folder)


@contextmanager
def unswapped(root: Path, *, waiting: Waiting = lambda: None) -> Iterator[None]:
    """Wait until the project's own files are in place, and keep every swap off them until the block ends."""
    name = _name_for(root)
    with _locked(name, fcntl.LOCK_SH, waiting):
        if not (belay_dir() / _SWAPS / name).exists():
            yield
            return
    with _locked(name, fcntl.LOCK_EX, waiting):
        _follow_back(name)
        yield


def recover() -> None:
    """Undo every swap whose process has died. With none, this costs one look at an empty folder."""
    for name in _journals():
        with open_lock(_lock_file(name)) as lock:
            if _try_lock(lock.fileno(), fcntl.LOCK_EX):
                _follow_back(name)


def is_swapped(root: Path) -> bool:
    """Say whether stand-ins are in the tree that holds *root*."""
    journals = _journals()
    return bool(journals) and _name_for(root) in journals


def _journals() -> list[str]:
    try:
        return os.listdir(belay_dir() / _SWAPS)
    except OSError:
        return []


def _follow_back(name: str) -> None:
    from belay.protect.swap import journal

    journal.follow_back(belay_dir() / _SWAPS / name)


def _name_for(root: Path) -> str:
    """Loops in different folders of one repository can read each other's files, so they share a name."""
    import hashlib

    root = root.resolve()
    folders = (folder for folder in (root, *root.parents) if folder != Path.home())  # it may be a dotfiles repository
    tree = next((folder for folder in folders if os.path.lexists(folder / ".git")), root)
    return hashlib.sha256(os.fsencode(tree)).hexdigest()[:16]


def _lock_file(name: str) -> Path:
    return private_dir("trees") / f"{name}.lock"


@contextmanager
def _locked(name: str, kind: int, waiting: Waiting) -> Iterator[None]:
    give_up = time.monotonic() + MAX_WAIT_S
    with open_lock(_lock_file(name)) as lock:
        while not _try_lock(lock.fileno(), kind):
            if time.monotonic() > give_up:
                raise BelayError("another loop has been running checks in this project for an hour. Let it finish.")
            waiting()
            time.sleep(_POLL_S)
        yield


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
