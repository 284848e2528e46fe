"""The loops table. Every query here is served by an index, so none slows down as history grows."""

import json
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any, get_args

from belay.base.config import AskPattern
from belay.model.check import Check
from belay.model.loop import LIVE, Loop, State
from belay.model.weakening import Weakening
from belay.store.database import Store

_JSON_FIELDS = ("objective", "constraints", "checks", "env", "ask_patterns", "note", "weakened")
_FLAGS = ("passed_at_arming", "unattended", "protected")
_NEWEST = "ORDER BY changed_at DESC"


def save(store: Store, loop: Loop) -> Loop:
    before = store.execute("SELECT session_id, state FROM loops WHERE id = ?", (loop.id,)).fetchone()
    row = loop._asdict()
    store.put("loops", row | {name: json.dumps(row[name]) for name in _JSON_FIELDS})
    if before != (loop.session_id, loop.state):
        store.touched |= {loop.session_id, before[0] if before else loop.session_id}
    return loop


def get(store: Store, loop_id: str) -> Loop | None:
    return _first(store, "id = ?", loop_id)


def named(store: Store, name: str) -> Loop | None:
    """Find an embedded loop by its id or slug."""
    return _first(store, "(id = ?1 OR slug = ?1) AND engine = 'embedded'", name)


def free_slug(store: Store, wanted: str) -> str:
    taken = {slug for (slug,) in store.execute("SELECT slug FROM loops WHERE slug GLOB ?", (f"{wanted}*",))}
    return next(slug for n in range(1, len(taken) + 2) if (slug := f"{wanted}-{n}" if n > 1 else wanted) not in taken)


def of_session(store: Store, session_id: str, states: Sequence[State] = LIVE) -> Loop | None:
    where = f"session_id = ? AND state IN ({_marks(states)}) AND engine = 'embedded' ORDER BY +changed_at DESC"
    return _first(store, where, session_id, *states)


def last_of_session(store: Store, session_id: str) -> Loop | None:
    return _first(store, f"session_id = ? AND engine = 'embedded' {_NEWEST}", session_id)


def last_in_folder(store: Store, cwd: str) -> str | None:
    """Return the id of the loop that last changed in exactly this folder."""
    row = store.execute(f"SELECT id FROM loops WHERE cwd = ? {_NEWEST} LIMIT 1", (cwd,)).fetchone()
    return row[0] if row else None


def global_over(store: Store, folders: Iterable[str]) -> list[Loop]:
    """Return the live global loops that cover any of *folders*, deepest first."""
    above = _and_parents(folders)
    where = f"session_id IS NULL AND state IN ({_marks(LIVE)}) AND cwd IN ({_marks(above)}) AND engine = 'embedded'"
    return sorted(_select(store, where, *LIVE, *above), key=lambda loop: -len(loop.cwd))


def in_project(store: Store, cwd: str, states: Sequence[State] = get_args(State), *, limit: int = 10) -> list[Loop]:
    """Return the embedded loops of the projects around *cwd*: those armed in it or above it first, then the newest."""
    above = _and_parents([cwd])
    query = (
        f"SELECT cwd, changed_at, id FROM loops WHERE root = ? AND state = ? AND engine = 'embedded' {_NEWEST} LIMIT ?"
    )
    found = [row for root in above for state in states for row in store.execute(query, (root, state, limit))]
    found.sort(key=lambda row: (row[0] not in above, -row[1]))
    return [loop for *_, loop_id in found[:limit] if (loop := get(store, loop_id))]


def in_state(
    store: Store, states: Sequence[State], *, limit: int, engine: str = "embedded", before: float = 1e15
) -> list[Loop]:
    """Return the loops that entered one of *states* before a time, newest first."""
    where = f"state = ? AND engine = ? AND changed_at < ? {_NEWEST} LIMIT ?"
    found = [loop for state in states for loop in _select(store, where, state, engine, before, limit)]
    return sorted(found, key=lambda loop: -loop.changed_at)[:limit]


def count(store: Store) -> int:
    return int(store.execute("SELECT count(*) FROM loops WHERE engine = 'embedded'").fetchone()[0])


def _and_parents(folders: Iterable[str]) -> list[str]:
    return list({str(path) for folder in folders for path in (PurePath(folder), *PurePath(folder).parents)})


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def _first(store: Store, where: str, *values: object) -> Loop | None:
    return next(iter(_select(store, f"{where} LIMIT 1", *values)), None)


def _select(store: Store, where: str, *values: object) -> list[Loop]:
    return [_loop(row) for row in store.execute(f"SELECT {', '.join(Loop._fields)} FROM loops WHERE {where}", values)]


def _loop(values: Sequence[Any]) -> Loop:
    row = dict(zip(Loop._fields, values, strict=True))
    row |= {name: json.loads(row[name]) for name in _JSON_FIELDS} | {name: bool(row[name]) for name in _FLAGS}
    row["constraints"] = tuple(row["constraints"])
    for name, kind in (("checks", Check), ("ask_patterns", AskPattern), ("weakened", Weakening)):
        row[name] = tuple(kind(*fields) for fields in row[name])
    return Loop(**row)
