"""What belay knows of each Claude Code session."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from belay.base import codec
from belay.store import hosts
from belay.store.connection import Store


class Session(NamedTuple):
    id: str
    seen_at: float = 0
    cwd: str = ""
    ended: bool = False
    gated_by: str | None = None  # a loop whose gate lasts here until the user next types
    scheduled: tuple[str, ...] = ()  # how each scheduled prompt starts, to tell it from typing
    draft: Mapping[str, Any] = {}  # the flags of a /belay-loop whose checks Claude is drafting
    draft_held: bool = False
    follows: str | None = None  # a session whose gate is on here too: a team's lead, or a fork's parent that works on
    typed_at: float = 0  # kept up while it follows another, whose ended loop gates it only until the user types
    unsettled: bool = False  # it is a fork, and its parent is not known yet
    hooks_kept: bool = False  # its settings switch hooks off, but that change is being held off

    # A keyoku goal is counted per session.
    goal_id: str | None = None
    goal_holds: int = 0
    stale_spent: bool = False

    @property
    def lingering(self) -> bool:
        """True while a gate is on here that goes off when the user next types."""
        return bool(self.gated_by or self.draft or self.unsettled) and not self.ended

    def counts_for(self, goal_id: str) -> tuple[int, bool]:
        """Return the holds spent on a goal, and whether its one stale hold is. A change of goal resets both."""
        return (self.goal_holds, self.stale_spent) if self.goal_id == goal_id else (0, False)


def get(store: Store, session_id: str) -> Session:
    return next(iter(_select(store, "id = ?", session_id)), Session(session_id))


def update(store: Store, session_id: str, **changes: Any) -> None:
    with store.transaction():
        before = get(store, session_id)
        after = before._replace(seen_at=time.time(), **changes)
        save(store, after)
        if (before.lingering, before.follows, before.ended) != (after.lingering, after.follows, after.ended):
            store.touched.add(session_id)


def save(store: Store, session: Session) -> None:
    indexed = ("id", "seen_at", "cwd", "ended", "gated_by", "goal_id", "lingering")
    row = {name: getattr(session, name) for name in indexed}
    store.put("sessions", row | {"record": codec.dumps(session)})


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
    rows = store.execute(f"SELECT record FROM sessions WHERE {where}", values)
    return [codec.loads(Session, record) for (record,) in rows]
