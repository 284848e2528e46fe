"""What has happened to each proposal. The proposals themselves are rebuilt at every scan."""

from collections.abc import Iterable

from belay.model.replies.lists import Mark, ProposalStatus
from belay.store.connection import Store


def marks(store: Store) -> dict[str, Mark]:
    rows = store.execute(f"SELECT id, {', '.join(Mark._fields)} FROM proposals")
    return {proposal_id: Mark(*mark) for proposal_id, *mark in rows}


def set_status(store: Store, proposal_id: str, status: ProposalStatus, *, now: float) -> None:
    store.execute(
        "INSERT INTO proposals VALUES (?1, ?2, ?3, ?3, 0) ON CONFLICT (id) DO UPDATE SET status = ?2, changed_at = ?3",
        (proposal_id, status, now),
    )


def count_surfaced(store: Store, proposal_ids: Iterable[str], *, now: float) -> None:
    store.executemany(
        "INSERT INTO proposals VALUES (?1, 'open', ?2, ?2, 1) "
        "ON CONFLICT (id) DO UPDATE SET surfaced_count = surfaced_count + 1",
        [(proposal_id, now) for proposal_id in proposal_ids],
    )
