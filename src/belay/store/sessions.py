"""What belay knows of each Claude Code session."""

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from belay import processes
from belay.store.database import Store


class Session(NamedTuple):
    id: str
    seen_at: float = 0
    cwd: str = ""
    host_pid: int | None = None
    host_birth: str | None = None
    entered_at: float = 0
    ended: bool = False
    gated_by: str | None = None  # a loop whose gate lasts here until the user next types
    scheduled: Sequence[str] = ()  # how each scheduled prompt starts, to tell it from typing
    draft: Mapping[str, Any] = {}  # the flags of a /belay-loop whose checks Claude is drafting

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
        if (before.gated_by, before.ended) != (after.gated_by, after.ended):
            store.touched.add(session_id)


def in_host(store: Store, pid: int) -> Session | None:
    """Return the session that this Claude Code process is in now."""
    where = "host_pid = ? AND host_birth = ? AND NOT ended ORDER BY entered_at DESC LIMIT 1"
    return next(iter(_select(store, where, pid, processes.birth(pid))), None)


def is_gone(session: Session) -> bool:
    """True only if it is known to be over: a session that belay has never seen may well be live."""
    return session.ended or (session.host_pid is not None and processes.birth(session.host_pid) != session.host_birth)


def under(store: Store, folder: str) -> list[Session]:
    found = _select(store, "NOT ended AND instr(cwd || '/', ?) = 1", folder.rstrip("/") + "/")
    return [session for session in found if not is_gone(session)]


def gated_by(store: Store, loop_id: str) -> list[Session]:
    return _select(store, "gated_by = ?", loop_id)


def counting(store: Store, goal_id: str) -> list[Session]:
    return _select(store, "goal_id = ?", goal_id)


def _select(store: Store, where: str, *values: object) -> list[Session]:
    rows = store.execute(f"SELECT {', '.join(Session._fields)} FROM sessions WHERE {where}", values)
    return [_session(dict(zip(Session._fields, row, strict=True))) for row in rows]


def _session(row: dict[str, Any]) -> Session:
    row |= {name: json.loads(row[name]) for name in ("scheduled", "draft")}
    row |= {name: bool(row[name]) for name in ("ended", "stale_spent")}
    return Session(**row)
