"""What belay knows of each Claude Code session."""

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from belay.store import hosts
from belay.store.database import Store


class Session(NamedTuple):
    id: str
    seen_at: float = 0
    cwd: str = ""
    ended: bool = False
    gated_by: str | None = None  # a loop whose gate lasts here until the user next types
    scheduled: Sequence[str] = ()  # how each scheduled prompt starts, to tell it from typing
    draft: Mapping[str, Any] = {}  # the flags of a /belay-loop whose checks Claude is drafting
    draft_held: bool = False

    # A keyoku goal is counted per session.
    goal_id: str | None = None
    goal_holds: int = 0
    stale_spent: bool = False

    def counts_for(self, goal_id: str) -> tuple[int, bool]:
        """Return the holds spent on a goal, and whether its one stale hold is. A change of goal resets both."""
        return (self.goal_holds, self.stale_spent) if self.goal_id == goal_id else (0, False)


def get(store: Store, session_id: str) -> Session:
    return next(iter(_select(store, "id = ?", session_id)), Session(session_id))


def update(store: Store, session_id: str, **changes: Any) -> None:
    with store.transaction():
        before = get(store, session_id)
        after = before._replace(seen_at=time.time(), **changes)
        encoded = {"scheduled": json.dumps(after.scheduled), "draft": json.dumps(after.draft)}
        store.put("sessions", after._asdict() | encoded)
        if (before.gated_by, before.draft, before.ended) != (after.gated_by, after.draft, after.ended):
            store.touched.add(session_id)


def is_gone(store: Store, session_id: str) -> bool:
    """True only if it is known to be over: a session that belay has never seen may well be live."""
    running = hosts.running(store, session_id)
    return not any(running) if running else get(store, session_id).ended


def under(store: Store, folder: str) -> list[Session]:
    found = _select(store, "NOT ended AND instr(cwd || '/', ?) = 1", folder.rstrip("/") + "/")
    return [session for session in found if not is_gone(store, session.id)]


def gated_by(store: Store, loop_id: str) -> list[Session]:
    return _select(store, "gated_by = ?", loop_id)


def counting(store: Store, goal_id: str) -> list[Session]:
    return _select(store, "goal_id = ?", goal_id)


def _select(store: Store, where: str, *values: object) -> list[Session]:
    rows = store.execute(f"SELECT {', '.join(Session._fields)} FROM sessions WHERE {where}", values)
    return [_session(dict(zip(Session._fields, row, strict=True))) for row in rows]


def _session(row: dict[str, Any]) -> Session:
    row |= {name: json.loads(row[name]) for name in ("scheduled", "draft")}
    row |= {name: bool(row[name]) for name in ("ended", "draft_held", "stale_spent")}
    return Session(**row)
