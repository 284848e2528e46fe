"""Tool calls that the gate turned back while nobody was there, waiting for the user."""

from typing import Literal

from belay.model.records import Request
from belay.store.connection import Store

APPROVAL_LASTS_S = 24 * 3600
LISTED = 50


def add(store: Store, digest: str, *, loop_id: str, cwd: str, action: str, reason: str, now: float) -> Request:
    """Queue a call and return its request, unless this loop has one for it that waits or was rejected.

    Requests for the same words with another digest become outdated: the script behind them has changed.
    """
    with store.transaction():
        still_open = "digest = ? AND +loop_id = ? AND +state IN ('waiting', 'rejected')"
        if known := _select(store, still_open, digest, loop_id):
            return known[0]
        store.execute(
            "UPDATE requests SET state = 'outdated' "
            "WHERE loop_id = ? AND state IN ('waiting', 'approved') AND cwd = ? AND action = ?",
            (loop_id, cwd, action),
        )
        row = (now, loop_id, cwd, digest, action, reason)
        added = store.execute("INSERT INTO requests VALUES (NULL, ?, ?, ?, ?, ?, ?, 'waiting', NULL)", row)
    return Request(added.lastrowid or 0, now, loop_id, cwd, action, reason, "waiting")


def get(store: Store, request_id: int) -> Request | None:
    return next(iter(_select(store, "id = ?", request_id)), None)


def decide(store: Store, request: Request, state: Literal["approved", "rejected"], *, now: float) -> Request:
    """Record the user's answer. Call it in the transaction that read *request*."""
    store.execute("UPDATE requests SET state = ?, at = ? WHERE id = ?", (state, now, request.id))
    return request._replace(state=state)


def spend(store: Store, digest: str, call_id: str, *, now: float) -> bool:
    """Use up an approval of this call. Asking again for the same tool call gives the same answer."""
    where = "digest = ? AND at > ? AND (+state = 'approved' OR used_by = ?) ORDER BY used_by IS NULL"
    values = (digest, now - APPROVAL_LASTS_S, call_id)
    if not _select(store, where, *values):  # the usual case needs no write lock
        return False
    with store.transaction():
        found = _select(store, where, *values)
        if found:
            store.execute("UPDATE requests SET state = 'used', used_by = ? WHERE id = ?", (call_id, found[0].id))
    return bool(found)


def waiting(store: Store, loop_id: str | None = None) -> list[Request]:
    """Return the newest waiting requests of one loop or of all, oldest first."""
    where, values = ("AND loop_id = ?", [loop_id]) if loop_id else ("", [])
    return _select(store, f"state = 'waiting' {where} ORDER BY id DESC LIMIT {LISTED}", *values)[::-1]


def waiting_by_loop(store: Store) -> dict[str, int]:
    """Return how many requests wait for each loop that has any."""
    return dict(store.execute("SELECT loop_id, count(*) FROM requests WHERE state = 'waiting' GROUP BY loop_id"))


def approved(store: Store, loop_id: str, *, now: float) -> list[Request]:
    return _select(store, "loop_id = ? AND state = 'approved' AND at > ?", loop_id, now - APPROVAL_LASTS_S)


def _select(store: Store, where: str, *values: object) -> list[Request]:
    rows = store.execute(f"SELECT {', '.join(Request._fields)} FROM requests WHERE {where}", values)
    return [Request(*row) for row in rows]
