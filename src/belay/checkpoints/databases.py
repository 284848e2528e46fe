"""Copy a SQLite database so that the copy opens, even if it is being written."""

import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from belay.checkpoints.listing import stamp

HEADER = b"SQLite format 3\0"
JOURNALS = ("-wal", "-journal")
SIDECARS = (*JOURNALS, "-shm")
_BUSY_TIMEOUT_S = 5


def is_database(path: str) -> bool:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb", buffering=0) as file:
            return file.read(len(HEADER)) == HEADER
    except OSError:
        return False


def statuses(path: str) -> dict[str, os.stat_result]:
    """Return the status of the database at *path* and of its journals, by what each adds to the name."""
    found = {}
    for ending in ("", *JOURNALS):
        with suppress(FileNotFoundError):
            found[ending] = os.lstat(path + ending)
    return found


def has_journal(path: str) -> bool:
    """Say whether part of the database at *path* is in a file beside it."""
    return any(ending and status.st_size for ending, status in statuses(path).items())


def consistent_copy(path: str, *, scratch: Path) -> bytes:
    """Return the database at *path* as one file, with its journal played in. Raises OSError if that fails.

    SQLite opens the user's own file only if a writer keeps changing it, because opening it can create files.
    """
    with tempfile.TemporaryDirectory(prefix="tmp_", dir=scratch) as folder:
        copy = Path(folder, "quiet")
        try:
            if _copy_while_quiet(path, copy):
                with closing(sqlite3.connect(copy)) as database:
                    database.execute("PRAGMA schema_version")  # reading recovers it, and closing folds the log in
            else:
                copy = Path(folder, "busy")
                _back_up(path, copy)
        except sqlite3.Error as error:
            raise OSError(str(error)) from error
        return copy.read_bytes()


def _copy_while_quiet(path: str, copy: Path) -> bool:
    before = _stamps(path)
    for ending in before:
        with suppress(FileNotFoundError):
            shutil.copyfile(path + ending, f"{copy}{ending}")
    return _stamps(path) == before


def _back_up(path: str, copy: Path) -> None:
    deadline = time.monotonic() + _BUSY_TIMEOUT_S

    def give_up_when_late(status: int, remaining: int, total: int) -> None:
        if status != sqlite3.SQLITE_DONE and time.monotonic() > deadline:
            raise sqlite3.OperationalError("the database stayed locked")

    source = sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True, timeout=_BUSY_TIMEOUT_S)
    with closing(source), closing(sqlite3.connect(copy)) as target:
        source.backup(target, progress=give_up_when_late, sleep=0.01)


def _stamps(path: str) -> dict[str, int]:
    return {ending: stamp(status) for ending, status in statuses(path).items()}
