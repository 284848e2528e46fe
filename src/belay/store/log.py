"""The decision log: what belay held, released, stopped and approved, and why."""

import sqlite3
import time
from contextlib import suppress
from typing import Literal, NamedTuple, get_args

from belay.base.masking import mask
from belay.base.text import one_line
from belay.store.database import Store

MAX_ROWS = 100_000
MAX_TEXT = 300

Policy = Literal["loop", "gate", "approval", "caps"]
POLICIES = get_args(Policy)


class Entry(NamedTuple):
    at: float
    session_id: str | None
    policy: Policy
    answer: str
    reason: str
    excerpt: str
    loop_id: str | None


def safe(text: str, limit: int = MAX_TEXT) -> str:
    """Mask, then cut, so that a cut never leaves part of a secret unrecognised."""
    return one_line(mask(text[: limit + 2000]), limit)


def record(
    store: Store,
    policy: Policy,
    answer: str,
    reason: str,
    *,
    session_id: str | None,
    loop_id: str | None = None,
    excerpt: str = "",
    call_id: str | None = None,
) -> None:
    """Add a row, once for each policy and tool call. Call it outside a transaction: a failure here changes nothing."""
    entry = Entry(time.time(), session_id, policy, answer, safe(reason), safe(excerpt), loop_id)
    with suppress(sqlite3.Error), store.transaction():
        store.execute("INSERT OR IGNORE INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", (*entry, call_id))
        store.execute("DELETE FROM log WHERE id <= (SELECT max(id) FROM log) - ?", (MAX_ROWS,))


def entries(
    store: Store,
    *,
    limit: int,
    session: str | None = None,
    policy: str | None = None,
    loop_id: str | None = None,
    since: float | None = None,
    until: float | None = None,
) -> list[Entry]:
    """Return the last matching rows, oldest first. *session* may be the start of an id."""
    filters = {
        "instr(session_id, ?) = 1": session,
        "policy = ?": policy,
        "loop_id = ?": loop_id,
        "at >= ?": since,
        "at <= ?": until,
    }
    given = {clause: value for clause, value in filters.items() if value is not None}
    query = f"SELECT {', '.join(Entry._fields)} FROM log WHERE {' AND '.join(given) or 1} ORDER BY id DESC LIMIT ?"
    return [Entry(*row) for row in reversed(store.execute(query, (*given.values(), limit)).fetchall())]
