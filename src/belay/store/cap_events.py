"""The append-only events behind the caps, and each session's tally of them so far."""

from belay.base import codec
from belay.caps.tally import CapEvent, Tally, after
from belay.store.connection import Store


def append(store: Store, session_id: str, event: CapEvent) -> None:
    """Add *event* and fold it into the tally, so that no decision ever has to replay the history."""
    with store.transaction():
        store.execute("INSERT INTO cap_events VALUES (?, ?, ?, ?)", (session_id, event.at, event.kind, event.subject))
        folded = codec.dumps(after(tally(store, session_id), event))
        store.put("tallies", {"session_id": session_id, "at": event.at, "tally": folded})


def tally(store: Store, session_id: str) -> Tally:
    row = store.execute("SELECT tally FROM tallies WHERE session_id = ?", (session_id,)).fetchone()
    return codec.loads(Tally, row[0]) if row else Tally()


def seen(store: Store, session_id: str, subject: str) -> bool:
    query = "SELECT 1 FROM cap_events WHERE session_id = ? AND subject = ?"
    return store.execute(query, (session_id, subject)).fetchone() is not None


def forget_subagents(store: Store, session_id: str, *, now: float) -> None:
    """Start from none, because their stops went unseen or their process is gone."""
    if tally(store, session_id).live:
        append(store, session_id, CapEvent("reset", now))
