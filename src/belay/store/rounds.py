"""Each complete run of a loop's checks."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

from belay.model.result import Result
from belay.store.database import Store

KEPT = 200

Occasion = Literal["arm", "stop", "assess"]


class Round(NamedTuple):
    number: int
    at: float
    occasion: Occasion
    session_id: str | None
    results: tuple[Result, ...]


def add(
    store: Store, loop_id: str, occasion: Occasion, results: Sequence[Result], *, session_id: str | None, now: float
) -> None:
    if occasion == "arm":
        store.execute("DELETE FROM rounds WHERE loop_id = ?", (loop_id,))
    (number,) = store.execute("SELECT ifnull(max(number) + 1, 0) FROM rounds WHERE loop_id = ?", (loop_id,)).fetchone()
    row = (loop_id, number, now, occasion, session_id, json.dumps(results))
    store.execute("INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?)", row)
    store.execute("DELETE FROM rounds WHERE loop_id = ? AND number <= ?", (loop_id, number - KEPT))


def latest(store: Store, loop_id: str, *, limit: int = KEPT, besides: Occasion | None = None) -> list[Round]:
    """Return the last rounds, oldest first."""
    rows = store.execute(
        "SELECT number, at, occasion, session_id, results FROM rounds "
        "WHERE loop_id = ? AND occasion IS NOT ? ORDER BY number DESC LIMIT ?",
        (loop_id, besides, limit),
    ).fetchall()
    return [
        Round(number, at, occasion, session_id, tuple(Result(*fields) for fields in json.loads(results)))
        for number, at, occasion, session_id, results in reversed(rows)
    ]


def last_results(store: Store, loop_id: str) -> tuple[Result, ...]:
    return next((round_.results for round_ in latest(store, loop_id, limit=1)), ())
