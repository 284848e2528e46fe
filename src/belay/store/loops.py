"""The loops table. Every query here is served by an index, so none slows down as history grows."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import PurePath

from belay.base import codec
from belay.model.loop import EngineName, Loop
from belay.model.states import EVERY, LIVE, State
from belay.store.connection import Store

_NEWEST = "ORDER BY changed_at DESC"


def save(store: Store, loop: Loop) -> Loop:
    """Store a new loop, or changes to one that leave its state alone. Those go through transitions.py."""
    stored = store.execute("SELECT state FROM loops WHERE id = ?", (loop.id,)).fetchone()
    if stored and stored[0] != loop.state:
        raise ValueError(f"{loop.slug} is {stored[0]}, and saving it would make it {loop.state}")
    return overwrite(store, loop)


def overwrite(store: Store, loop: Loop) -> Loop:
    """Store *loop*, state and all. This is for the store's own modules."""
    before = get(store, loop.id)
    row = {
        "id": loop.id,
        "slug": loop.slug,
        "engine": loop.engine,
        "session_id": loop.session_id,
        "cwd": loop.place.armed_cwd or loop.cwd,
        "root": loop.place.armed_root or loop.place.root,
        "state": loop.state,
        "changed_at": loop.changed_at,
        "record": codec.dumps(loop),
    }
    store.put("loops", row)
    if before is None or _marked(before) != _marked(loop):
        store.touched |= {loop.session_id, (before or loop).session_id}
    return loop


def _marked(loop: Loop) -> object:
    """What the markers derive from."""
    return loop.session_id, loop.state, loop.cwd, loop.bounds, loop.place.ask_patterns


def get(store: Store, loop_id: str) -> Loop | None:
    return _first(store, "id = ?", loop_id)


def named(store: Store, name: str) -> Loop | None:
    """Find an embedded loop by its id or slug."""
    return _first(store, "(id = ?1 OR slug = ?1) AND engine = 'embedded'", name)


def free_slug(store: Store, wanted: str) -> str:
    taken = {slug for (slug,) in store.execute("SELECT slug FROM loops WHERE slug GLOB ?", (f"{wanted}*",))}
    candidates = [wanted, *(f"{wanted}-{number}" for number in range(2, len(taken) + 2))]
    return next(slug for slug in candidates if slug not in taken)


def of_session(store: Store, session_id: str, states: Sequence[State] = LIVE) -> Loop | None:
    # A plus keeps SQLite off that column's index.
    where = f"session_id = ? AND +state IN ({_marks(states)}) AND engine = 'embedded' ORDER BY +changed_at DESC"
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


def in_project(store: Store, cwd: str, states: Sequence[State] = EVERY, *, limit: int = 10) -> list[Loop]:
    """Return the embedded loops of the projects around *cwd*: those armed in it or above it first, then the newest."""
    above = _and_parents([cwd])
    # Left to itself, SQLite would go by the state, and so read every project's loops.
    query = (
        "SELECT cwd, changed_at, id FROM loops INDEXED BY loops_by_project "
        f"WHERE root = ? AND state = ? AND engine = 'embedded' {_NEWEST} LIMIT ?"
    )
    found: list[tuple[str, float, str]] = []
    for root in above:
        for state in states:
            found += store.execute(query, (root, state, limit))
    found.sort(key=lambda row: (row[0] not in above, -row[1]))
    return [loop for *_, loop_id in found[:limit] if (loop := get(store, loop_id))]


def in_state(
    store: Store, states: Sequence[State], *, limit: int, engine: EngineName = "embedded", before: float = 1e15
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
    return [_decoded(record) for (record,) in store.execute(f"SELECT record FROM loops WHERE {where}", values)]


@lru_cache(maxsize=16)
def _decoded(record: str) -> Loop:
    """The server reads the same record before every tool call."""
    return codec.loads(Loop, record)
