"""Turn signals into proposals with lasting ids, and dismiss them."""

import time
from collections.abc import Iterable
from typing import NamedTuple, get_args

from belay.base import paths
from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.engines.context import Context
from belay.engines.protocol import Signal
from belay.engines.registry import ENGINES
from belay.model.replies.lists import Dismissed, Mark, Proposal, ProposalKind, Proposals
from belay.store import proposals

PAGE = 50
_ARMED_S = 7 * 86400  # after this, a signal that is still there means that the loop did not settle it


class _Found(NamedTuple):
    id: str
    signal: Signal
    mark: Mark

    def described(self) -> Proposal:
        return Proposal(self.id, self.signal.kind, self.signal.describe(), self.mark)


def propose(context: Context, *, dismiss: str | None = None, offset: int = 0) -> Proposals | Dismissed:
    now = time.time()
    found = _scan(context, now)
    if dismiss is None:
        end = offset + PAGE
        page = tuple(each.described() for each in found[offset:end])
        return Proposals(page, len(found), end if len(found) > end else None)
    status = next((each.mark.status for each in found if each.id == dismiss), None)
    if status not in ("open", "dismissed"):
        problem = "is armed" if status else "does not exist"
        raise BelayError(f"the proposal '{one_line(dismiss, 40)}' {problem}. /belay-propose lists the open ones.")
    proposals.set_status(context.store, dismiss, "dismissed", now=now)
    return Dismissed(dismiss)


def most_pressing(context: Context, *, now: float) -> Proposals:
    """Return the few open proposals that a new session is told of."""
    found = _open(context, now)
    return Proposals(tuple(each.described() for each in found[: context.config.proposal_max_surfaced]), len(found))


def note_surfaced(context: Context, proposal_ids: Iterable[str], *, now: float) -> None:
    proposals.count_surfaced(context.store, proposal_ids, now=now)


def count_open(context: Context, *, now: float) -> int:
    return len(_open(context, now))


def _open(context: Context, now: float) -> list[_Found]:
    return [each for each in _scan(context, now) if each.mark.status == "open"]


def _scan(context: Context, now: float) -> list[_Found]:
    """Return the open proposals first; among those this project's, then those of no known project; then by kind."""
    signals = _signals(context, now) if context.config.proposals_enabled else []
    marks = proposals.marks(context.store) if signals else {}
    found = []
    for signal in signals:
        proposal_id = _id(signal)
        mark = marks.get(proposal_id) or Mark("open", now, now, 0)
        if mark.status == "armed" and now - mark.changed_at > _ARMED_S:
            mark = mark._replace(status="open")
        found.append(_Found(proposal_id, signal, mark))
    kinds = get_args(ProposalKind)

    def rank(each: _Found) -> tuple[bool, int, int]:
        return each.mark.status != "open", _distance(context.caller.cwd, each.signal.cwd), kinds.index(each.signal.kind)

    return sorted(found, key=rank)


def _signals(context: Context, now: float) -> list[Signal]:
    paused, signals = [], []
    for engine in ENGINES.values():
        its_paused, its_signals = engine.signals(context, now=now)
        paused += its_paused
        signals += list(its_signals)
    if paused or paths.tokenroom_dir().exists():
        from belay.operations.proposals import quota_signals  # most sessions start without reading the budget

        signals += quota_signals.find(context.store, context.config, context.caller.session_id, paused, now=now)
    return signals


def _id(signal: Signal) -> str:
    from hashlib import sha256  # most sessions start with no signal

    parts = [part if isinstance(part, str) else repr(part).removesuffix(".0") for part in signal.identity]
    return sha256("|".join([signal.kind, *parts]).encode(errors="replace")).hexdigest()[:12]


def _distance(here: str, there: str) -> int:
    if not there:
        return 1
    is_related = f"{here}/".startswith(f"{there}/") or there.startswith(f"{here}/")
    return 0 if is_related else 2
