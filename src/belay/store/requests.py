"""Tool calls that the gate turned back while nobody was there, waiting for the user."""

from belay.model.records import Request
from belay.store.connection import Store

APPROVAL_LASTS_S = 24 * 3600
LISTED = 50


def add(store: Store, digest: str, *, loop_id: str, cwd: str, action: str, reason: str, now: float) -> int:
    """Queue a call, unless it already waits for this loop, and return its id."""
    with store.transaction():
        if waiting := _select(store, "digest = ? AND +loop_id = ? AND +state = 'waiting'", digest, loop_id):
            return waiting[0].id
        row = (now, loop_id, cwd, digest, action, reason)
        return (
            store.execute("INSERT INTO requests VALUES (NULL, ?, ?, ?, ?, ?, ?, 'waiting', NULL)", row).lastrowid or 0
        )


def approve(store: Store, request_id: int, *, now: float) -> Request | None:
    with store.transaction():
        found = _select(store, "id = ? AND state = 'waiting'", request_id)
        if found:
            store.execute("UPDATE requests SET state = 'approved', at = ? WHERE id = ?", (now, request_id))
    return found[0] if found else None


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


def approved(store: Store, loop_id: str, *, now: float) -> list[Request]:
    return _select(store, "loop_id = ? AND state = 'approved' AND at > ?", loop_id, now - APPROVAL_LASTS_S)


def _select(store: Store, where: str, *values: object) -> list[Request]:
    rows = store.execute(f"SELECT {', '.join(Request._fields)} FROM requests WHERE {where}", values)
    return [Request(*row) for row in rows]
