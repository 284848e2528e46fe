"""Open belay.db safely from many processes at once."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from belay.base import paths
from belay.base.errors import BelayError
from belay.store import markers, schema

BUSY_TIMEOUT_S = 10


class StoreError(BelayError):
    """The database cannot be used. The file has been left as it was."""


class DamagedStore(StoreError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            f"{database_path()} is damaged ({cause}), so its loops cannot be read. "
            "/belay-disarm (or `belay loop disarm`) keeps the file under another name and starts afresh."
        )


class Store(sqlite3.Connection):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.touched: set[str | None] = set()  # sessions whose markers may be out of date; None is the global loops

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock from the first read to the commit. Nested calls join the outer one."""
        if self.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            markers.publish(self, self.touched)  # before the commit, so that no armed loop is ever without its marker
            self.commit()
        except BaseException:
            self.rollback()
            with suppress(OSError, sqlite3.Error):
                markers.publish(self, self.touched)
            raise
        finally:
            self.touched.clear()

    def put(self, table: str, row: Mapping[str, object]) -> None:
        """Insert *row*, or replace the one with its key."""
        self.execute(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()])


def database_path() -> Path:
    return paths.belay_dir() / "belay.db"


@contextmanager
def open_store() -> Iterator[Store]:
    """Yield the database at the current schema. Any failure of it inside the block becomes a StoreError."""
    path = database_path()
    try:
        if not path.exists():
            paths.private_dir().chmod(0o700)  # the user may have made the folder, for config.json
            with suppress(FileExistsError):
                path.touch(0o600, exist_ok=False)
    except OSError as error:
        raise StoreError(f"cannot create {path}: {error.strerror}. Fix that, or set BELAY_DIR.") from error
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S, isolation_level=None, factory=Store)) as store:
            if _version(store) != schema.VERSION:
                _migrate(store)
            store.execute("PRAGMA synchronous = NORMAL")
            yield store
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise DamagedStore(error) from error
        raise StoreError(
            f"cannot use {path}: {error}. The file is unchanged. Check its permissions and the free disk space."
        ) from error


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


def _migrate(store: Store) -> None:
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
            for step in schema.MIGRATIONS[version:]:
                for statement in step.split(";"):
                    store.execute(statement)
            store.execute(f"PRAGMA user_version = {schema.VERSION}")
            if version == 0:
                from belay.store import node_files

                node_files.take_over(store)
