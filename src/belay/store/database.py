"""Open belay.db safely from many processes at once."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from belay.base import paths
from belay.base.errors import BelayError
from belay.store import markers, schema
from belay.store.connection import Store

BUSY_TIMEOUT_S = 10
TO_A_LOCAL_DISK = "Set BELAY_DIR to a folder on a local disk in your shell's profile, then start Claude Code again."
_USE_THE_TOOLS = (
    "Nothing was changed. Use belay's MCP tools, such as belay_status, belay_loop_pause and belay_restore, "
    "or its slash commands: they run outside the sandbox."
)
_READ_ONLY = (
    "Its folder is read-only here. In Claude Code's sandbox, use belay's MCP tools instead. "
    "Elsewhere, make the folder writable or set BELAY_DIR."
)


class StoreError(BelayError):
    """The database cannot be used. The file has been left as it was."""


class DamagedStore(StoreError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            f"{database_path()} is damaged ({cause}), so its loops cannot be read. "
            "/belay-disarm (or `belay loop disarm`) keeps the file under another name and starts afresh."
        )


def database_path() -> Path:
    return paths.belay_dir() / "belay.db"


@contextmanager
def open_store(on_creation: Callable[[Store], None] = lambda store: None) -> Iterator[Store]:
    """Yield the database in the current format. Any failure of it inside the block becomes a StoreError."""
    path = database_path()
    if _is_read_only_in_sandbox():
        raise StoreError(f"Claude Code's sandbox does not let Bash write to {path.parent}. {_USE_THE_TOOLS}")
    if not path.exists():
        _create(path)
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S, isolation_level=None, factory=Store)) as store:
            if _version(store) != schema.VERSION:
                _migrate(store, on_creation)
            store.execute("PRAGMA synchronous = NORMAL")
            yield store
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise DamagedStore(error) from error
        raise StoreError(f"cannot use {path}: {error}. The file is unchanged. {_advice()}") from error


def network_fault() -> str | None:
    """Say why the belay folder is no place for the database, if it is on a network file system."""
    from belay.base import mounts  # only a first start and a failure ask

    kind = mounts.network_kind(paths.belay_dir())
    if kind is None:
        return None
    return f"{paths.belay_dir()} is on a network file system ({kind}), where SQLite cannot share a database safely"


def _is_read_only_in_sandbox() -> bool:
    return "SANDBOX_RUNTIME" in os.environ and not _is_writable(paths.belay_dir())


def _is_writable(folder: Path) -> bool:
    nearest = next(filter(os.path.exists, (folder, *folder.parents)))
    return os.access(nearest, os.W_OK)


def _create(path: Path) -> None:
    if fault := network_fault():
        raise StoreError(f"{fault}. Nothing was stored. {TO_A_LOCAL_DISK}")
    try:
        paths.private_dir().chmod(0o700)  # the user may have made the folder, for config.json
        with suppress(FileExistsError):
            path.touch(0o600, exist_ok=False)
    except OSError as error:
        raise StoreError(f"cannot create {path}: {error.strerror}. {_advice()}") from error


def _advice() -> str:
    """Return the likeliest cause of a failure of the database, and what to do."""
    if fault := network_fault():
        return f"{fault}. {TO_A_LOCAL_DISK}"
    if not _is_writable(paths.belay_dir()):
        return _READ_ONLY
    return "Check its permissions and the free disk space, or set BELAY_DIR to a folder on a local disk."


def set_aside() -> Path:
    """Keep a damaged database under another name, and forget the loops that it held."""
    path = database_path()
    kept = path.with_name(f"belay.db.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}")
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            os.rename(f"{path}{suffix}", f"{kept}{suffix}")
    markers.clear()
    return kept


def _version(store: Store) -> int:
    return int(store.execute("PRAGMA user_version").fetchone()[0])


def _migrate(store: Store, on_creation: Callable[[Store], None]) -> None:
    from belay.store import migrations  # needed once in a folder's life

    # SQLite does not wait for its own lock when it switches to WAL, so first starts queue on ours.
    with paths.open_lock(paths.belay_dir() / "belay.db.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        version = _version(store)
        if version > schema.VERSION:
            raise StoreError(
                f"{database_path()} was written by a newer belay (format {version}; this one reads {schema.VERSION}). "
                "The file is unchanged. Update belay."
            )
        if version == 0 and markers.any_armed():
            raise DamagedStore("it was emptied or deleted while a loop was armed")
        store.execute("PRAGMA journal_mode = WAL")
        with store.transaction():
            migrations.upgrade(store, version)
            if version == 0:
                on_creation(store)
