"""What has happened to each loop, in order, for its report."""

from belay.base import codec
from belay.model.records import Happening
from belay.store.connection import Store

KEPT = 1000


def add(store: Store, loop_id: str, happening: Happening) -> None:
    store.execute("INSERT INTO journal VALUES (NULL, ?, ?)", (loop_id, codec.dumps(happening)))
    oldest_kept = "SELECT id FROM journal WHERE loop_id = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2"
    store.execute(f"DELETE FROM journal WHERE loop_id = ?1 AND id < ({oldest_kept})", (loop_id, KEPT - 1))


def of_loop(store: Store, loop_id: str) -> list[Happening]:
    rows = store.execute("SELECT record FROM journal WHERE loop_id = ? ORDER BY id", (loop_id,))
    return [codec.loads(Happening, record) for (record,) in rows]


def forget(store: Store, loop_id: str) -> None:
    store.execute("DELETE FROM journal WHERE loop_id = ?", (loop_id,))
