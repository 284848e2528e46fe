"""Bring an older belay.db to the current format, inside the caller's transaction."""

import json
import sqlite3
from collections.abc import Callable
from typing import Any

from belay.base import codec
from belay.base.config import AskPattern
from belay.caps.tally import Stopped, Tally
from belay.model.check import Author, Check
from belay.model.doubt import Doubt, Findings
from belay.model.loop import Counts, Loop, Place, Totals
from belay.model.progress import Progress
from belay.model.records import Round
from belay.model.result import Result
from belay.model.spec import Bounds, Options, Spec
from belay.store import loops, rounds, schema, sessions
from belay.store.connection import Store
from belay.store.sessions import Session

# Format 1 stored records as arrays, with their fields in these orders.
_CHECK = ("id", "description", "probe", "assertion")
_RESULT = ("id", "description", "passed", "outcome", "detail", "excerpt", "log", "duration_s", "signature")
_PATTERN = ("pattern", "label", "note")
_WEAKENING = ("path", "what", "diff", "restorable")


def upgrade(store: Store, version: int) -> None:
    if version < 1:
        _run_step(store, 0)
    if version < 2:
        _from_format_1(store)
    store.execute(f"PRAGMA user_version = {schema.VERSION}")


def _run_step(store: Store, index: int) -> None:
    for statement in schema.STEPS[index].split(";"):
        store.execute(statement)


def _from_format_1(store: Store) -> None:
    """Set the old rows aside in temporary tables, so that a long history is never in memory at once."""
    movers: dict[str, Callable[[Store, sqlite3.Row], None]] = {
        "loops": _move_loop,
        "rounds": _move_round,
        "sessions": _move_session,
        "tallies": _move_tally,
    }
    for table in movers:
        store.execute(f"CREATE TEMP TABLE old_{table} AS SELECT * FROM {table}")
    _run_step(store, 1)
    for table, move in movers.items():
        rows = store.execute(f"SELECT * FROM old_{table}")
        rows.row_factory = sqlite3.Row
        for row in rows:
            move(store, row)
    store.touched.clear()  # the markers say the same in both formats


def _named(order: tuple[str, ...], arrays: str) -> list[dict[str, Any]]:
    return [dict(zip(order, values, strict=True)) for values in json.loads(arrays)]


def _move_loop(store: Store, row: sqlite3.Row) -> None:
    doubts = tuple(Doubt("tests", **fields) for fields in _named(_WEAKENING, row["weakened"]))
    passed_at_arming = bool(row["passed_at_arming"])
    author: Author = "user" if row["armed_by"] == "user" else "agent"
    spec = Spec(
        objective=json.loads(row["objective"]),
        constraints=tuple(json.loads(row["constraints"])),
        checks=tuple(Check(**fields, author=author) for fields in _named(_CHECK, row["checks"])),
        bounds=Bounds(max_holds=row["max_holds"], max_time_s=row["max_time_s"], max_cost=row["max_cost"]),
        options=Options(
            unattended=bool(row["unattended"]),
            allow_test_edits=not row["protected"],
            allow_passing=passed_at_arming,  # it was armed on the promise that passing is enough
        ),
    )
    place = Place(
        session_id=row["session_id"],
        cwd=row["cwd"],
        root=row["root"],
        env=json.loads(row["env"]),
        log_dir=row["log_dir"],
        ask_patterns=tuple(AskPattern(**fields) for fields in _named(_PATTERN, row["ask_patterns"])),
    )
    counts = Counts(
        clock_from=row["clock_from"], spent=row["spent"], holds=row["holds"], streak=row["streak"], doubts_told=doubts
    )
    progress = Progress(
        tree=row["tree"], passed_at_arming=passed_at_arming, proven=not passed_at_arming, findings=Findings(doubts)
    )
    unchanged = ("id", "slug", "engine", "armed_at", "armed_by", "state", "changed_at", "cause")
    loop = Loop(
        **{name: row[name] for name in unchanged},
        note=json.loads(row["note"]),
        spec=spec,
        place=place,
        counts=counts,
        totals=Totals(since=row["armed_at"], holds=row["holds"], spent=row["spent"]),
        progress=progress,
    )
    loops.overwrite(store, loop)


def _move_round(store: Store, row: sqlite3.Row) -> None:
    results = tuple(Result(**fields) for fields in _named(_RESULT, row["results"]))
    round_ = Round(row["at"], row["occasion"], results, session_id=row["session_id"], number=row["number"])
    rounds.save(store, row["loop_id"], round_)
    if round_.occasion == "arm":
        rounds.set_baseline(store, row["loop_id"], results)


def _move_session(store: Store, row: sqlite3.Row) -> None:
    fields = dict(row)
    fields["scheduled"] = tuple(json.loads(row["scheduled"]))
    fields["draft"] = json.loads(row["draft"])
    for flag in ("ended", "draft_held", "stale_spent"):
        fields[flag] = bool(row[flag])
    sessions.save(store, Session(**fields))


def _move_tally(store: Store, row: sqlite3.Row) -> None:
    reserved, started, stopped, searches, search_warned = json.loads(row["tally"])
    tally = Tally(
        reserved=tuple(reserved),
        started=started,
        stopped={agent: Stopped(*stop) for agent, stop in stopped.items()},
        searches=searches,
        search_warned=search_warned,
    )
    store.put("tallies", {"session_id": row["session_id"], "at": row["at"], "tally": codec.dumps(tally)})
