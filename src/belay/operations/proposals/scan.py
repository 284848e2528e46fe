"""Turn signals into proposals with lasting ids, and dismiss them."""

import time
from typing import NamedTuple

from belay.base.config import Config
from belay.base.errors import BelayError
from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.model.loop import Caller
from belay.operations.proposals import signals
from belay.operations.proposals.signals import Signal
from belay.store import proposals
from belay.store.database import Store
from belay.store.proposals import Mark

PAGE = 50
_ARMED_S = 7 * 86400  # after this, a signal that is still there means that the loop did not settle it


class Proposal(NamedTuple):
    id: str
    signal: Signal
    mark: Mark

    def as_json(self) -> Json:
        fields = {"id": self.id, "kind": self.signal.kind, "suggested_create": None} | self.signal.describe()
        mark = self.mark
        return fields | {
            "created_at": int(mark.created_at),
            "status": mark.status,
            "surfaced_count": mark.surfaced_count,
        }


def scan(store: Store, config: Config, caller: Caller, *, now: float) -> list[Proposal]:
    """Return the open proposals first; among those, this project's, then those of no known project."""
    if not config.proposals_enabled:
        return []
    found = list(signals.find(store, config, caller.session_id, now=now))
    if not found:
        return []
    from hashlib import sha256

    marks, fresh, here = proposals.marks(store), Mark("open", now, now, 0), f"{caller.cwd}/"
    scanned = []
    for signal in found:
        parts = (
            signal.kind,
            *(part if isinstance(part, str) else repr(part).removesuffix(".0") for part in signal.identity),
        )
        proposal_id = sha256("|".join(parts).encode(errors="replace")).hexdigest()[:12]
        mark = marks.get(proposal_id, fresh)
        if mark.status == "armed" and now - mark.changed_at > _ARMED_S:
            mark = mark._replace(status="open")
        scanned.append(Proposal(proposal_id, signal, mark))

    def rank(proposal: Proposal) -> tuple[bool, int]:
        cwd = proposal.signal.cwd
        distance = 1 if not cwd else 0 if here.startswith(f"{cwd}/") or cwd.startswith(here) else 2
        return proposal.mark.status != "open", distance

    return sorted(scanned, key=rank)


def count_open(store: Store, config: Config, caller: Caller, *, now: float) -> int:
    return sum(proposal.mark.status == "open" for proposal in scan(store, config, caller, now=now))


def propose(store: Store, config: Config, caller: Caller, *, dismiss: str | None = None, offset: int = 0) -> Json:
    now = time.time()
    found = scan(store, config, caller, now=now)
    if dismiss is None:
        page = {"proposals": [proposal.as_json() for proposal in found[offset : offset + PAGE]], "total": len(found)}
        return page | ({"next_offset": offset + PAGE} if len(found) > offset + PAGE else {})
    status = next((proposal.mark.status for proposal in found if proposal.id == dismiss), None)
    if status not in ("open", "dismissed"):
        problem = "is armed" if status else "does not exist"
        raise BelayError(f"the proposal '{one_line(dismiss, 40)}' {problem}. /belay-propose lists the open ones.")
    proposals.set_status(store, dismiss, "dismissed", now=now)
    return {"ok": True, "id": dismiss}
