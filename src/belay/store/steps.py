"""belay's own copy of each plan, with what has become of its tasks."""

from collections.abc import Iterable

from belay.base import codec
from belay.model.progress import Step
from belay.store.connection import Store


def replace_all(store: Store, loop_id: str, steps: Iterable[Step]) -> None:
    store.execute("DELETE FROM steps WHERE loop_id = ?", (loop_id,))
    for step in steps:
        save(store, loop_id, step)


def save(store: Store, loop_id: str, step: Step) -> None:
    store.put("steps", {"loop_id": loop_id, "number": step.number, "status": step.status, "record": codec.dumps(step)})


def of_loop(store: Store, loop_id: str) -> list[Step]:
    return _select(store, "loop_id = ? ORDER BY number", loop_id)


def _select(store: Store, where: str, *values: object) -> list[Step]:
    return [codec.loads(Step, row[0]) for row in store.execute(f"SELECT record FROM steps WHERE {where}", values)]
