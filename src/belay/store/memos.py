"""Small values that are good for as long as their stamp stays the same."""

import json
import time
from typing import Any

from belay.store.connection import Store


def get(store: Store, key: str, stamp: str) -> Any:
    row = store.execute("SELECT value FROM memos WHERE key = ? AND stamp = ?", (key, stamp)).fetchone()
    return json.loads(row[0]) if row else None


def put(store: Store, key: str, stamp: str, value: object) -> None:
    store.put("memos", {"key": key, "at": time.time(), "stamp": stamp, "value": json.dumps(value)})


def drop(store: Store, key: str) -> None:
    store.execute("DELETE FROM memos WHERE key = ?", (key,))
