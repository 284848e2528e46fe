"""The decision log: what belay held, released, stopped and approved, and why."""

import sqlite3
import time
from contextlib import suppress
from typing import get_args

from belay.base.masking import safe
from belay.model.records import Decision, Policy
from belay.store.connection import Store

MAX_ROWS = 100_000

POLICIES = get_args(Policy)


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
    entry = Decision(time.time(), session_id, policy, answer, safe(reason), safe(excerpt), loop_id)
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
) -> list[Decision]:
    """Return the last matching rows, oldest first. *session* may be the start of an id."""
    filters = {
        "instr(session_id, ?) = 1": session,
        "policy = ?": policy,
        "loop_id = ?": loop_id,
        "at >= ?": since,
        "at <= ?": until,
    }
    given = {clause: value for clause, value in filters.items() if value is not None}
    query = f"SELECT {', '.join(Decision._fields)} FROM log WHERE {' AND '.join(given) or 1} ORDER BY id DESC LIMIT ?"
    return [Decision(*row) for row in reversed(store.execute(query, (*given.values(), limit)).fetchall())]
