"""Which Claude Code processes are in which sessions. `claude --continue` can put a second process in a session."""

from belay.base import processes
from belay.store.connection import Store


def enter(store: Store, session_id: str, pid: int, *, now: float) -> None:
    store.put("hosts", {"session_id": session_id, "pid": pid, "birth": processes.birth(pid), "at": now})


def leave(store: Store, session_id: str, pid: int | None) -> None:
    store.execute("DELETE FROM hosts WHERE session_id = ?1 AND pid = ifnull(?2, pid)", (session_id, pid))


def running(store: Store, session_id: str) -> list[bool]:
    """For each process that entered the session and has not left it, whether it may still run."""
    rows = store.execute("SELECT pid, birth FROM hosts WHERE session_id = ?", (session_id,))
    return [processes.may_run(pid, birth) for pid, birth in rows]


def session_of(store: Store, pid: int) -> str | None:
    """Return the session that this process entered last."""
    query = "SELECT session_id FROM hosts WHERE pid = ? AND birth = ? ORDER BY at DESC LIMIT 1"
    row = store.execute(query, (pid, processes.birth(pid))).fetchone()
    return row[0] if row else None
