"""Each run of a loop's checks, and the results that its current task started from."""

from collections.abc import Sequence

from belay.base import codec
from belay.model.records import Occasion, Round
from belay.model.result import Result
from belay.store.connection import Store

KEPT = 200


def add(store: Store, loop_id: str, round_: Round) -> Round:
    """Store *round_* under the next number. Old ones make way, but for arming's and those with work set aside."""
    numbered = round_._replace(number=next_number(store, loop_id))
    save(store, loop_id, numbered)
    old = "loop_id = ? AND number BETWEEN 1 AND ? AND occasion != 'set-aside'"
    store.execute(f"DELETE FROM rounds WHERE {old}", (loop_id, numbered.number - KEPT))
    return numbered


def save(store: Store, loop_id: str, round_: Round) -> None:
    row = {"loop_id": loop_id, "number": round_.number, "occasion": round_.occasion, "record": codec.dumps(round_)}
    store.put("rounds", row)


def next_number(store: Store, loop_id: str) -> int:
    query = "SELECT ifnull(max(number) + 1, 0) FROM rounds WHERE loop_id = ?"
    return int(store.execute(query, (loop_id,)).fetchone()[0])


def numbered(store: Store, loop_id: str, number: int) -> Round | None:
    row = store.execute("SELECT record FROM rounds WHERE loop_id = ? AND number = ?", (loop_id, number)).fetchone()
    return codec.loads(Round, row[0]) if row else None


def latest(store: Store, loop_id: str, *, limit: int = KEPT + 1, besides: Occasion | None = None) -> list[Round]:
    """Return the last rounds, oldest first."""
    query = "SELECT record FROM rounds WHERE loop_id = ? AND occasion IS NOT ? ORDER BY number DESC LIMIT ?"
    rows = store.execute(query, (loop_id, besides, limit)).fetchall()
    return [codec.loads(Round, record) for (record,) in reversed(rows)]


def last(store: Store, loop_id: str, *, besides: Occasion | None = None) -> Round | None:
    return next(iter(latest(store, loop_id, limit=1, besides=besides)), None)


def baseline(store: Store, loop_id: str) -> tuple[Result, ...]:
    """Return each check's result from when the current task began, or from when the check was added."""
    row = store.execute("SELECT record FROM baselines WHERE loop_id = ?", (loop_id,)).fetchone()
    return codec.loads(tuple[Result, ...], row[0]) if row else ()


def set_baseline(store: Store, loop_id: str, results: Sequence[Result]) -> None:
    store.put("baselines", {"loop_id": loop_id, "record": codec.dumps(results)})


def forget(store: Store, loop_id: str) -> None:
    store.execute("DELETE FROM rounds WHERE loop_id = ?", (loop_id,))
