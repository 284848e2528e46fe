"""Forget what is too old to matter. Loops and dismissals are kept."""

from belay.store.connection import Store

_DAY_S = 86400
_KEPT_DAYS = {"cap_events": 14, "tallies": 14, "readings": 14, "requests": 30, "hosts": 30, "memos": 1}
_SESSION_DAYS = 30


def prune(store: Store, *, now: float) -> None:
    with store.transaction():
        for table, days in _KEPT_DAYS.items():
            store.execute(f"DELETE FROM {table} WHERE at < ?", (now - days * _DAY_S,))
        cutoff = (now - _SESSION_DAYS * _DAY_S,)
        store.touched.update(id_ for (id_,) in store.execute("SELECT id FROM sessions WHERE seen_at < ?", cutoff))
        store.execute("DELETE FROM sessions WHERE seen_at < ?", cutoff)
