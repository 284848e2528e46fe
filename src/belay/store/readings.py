"""The quota and cost that Claude Code last reported for each session."""

import json
from typing import NamedTuple

from belay.base.jsonish import Json
from belay.store.connection import Store


class Reading(NamedTuple):
    session_id: str
    at: float
    cost: float | None
    windows: Json  # in tokenroom's shape


def save(store: Store, reading: Reading) -> None:
    store.put("readings", reading._asdict() | {"windows": json.dumps(reading.windows)})


def of_session(store: Store, session_id: str) -> Reading | None:
    return next(iter(_select(store, "session_id = ?", session_id)), None)


def since(store: Store, at: float) -> list[Reading]:
    return _select(store, "at > ? ORDER BY at DESC LIMIT 100", at)


def _select(store: Store, where: str, value: object) -> list[Reading]:
    rows = store.execute(f"SELECT session_id, at, cost, windows FROM readings WHERE {where}", (value,))
    return [Reading(session_id, at, cost, json.loads(windows)) for session_id, at, cost, windows in rows]
