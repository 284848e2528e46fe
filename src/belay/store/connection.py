"""An open belay.db, whose transactions keep the marker files true."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from belay.store import markers


def _storable(text: str) -> str:
    """Escape the bytes of a file name that is not UTF-8, which SQLite would refuse."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


sqlite3.register_adapter(str, _storable)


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
