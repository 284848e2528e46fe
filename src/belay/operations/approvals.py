"""What waits for the user: calls that the gate queued, and loops that need review."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from belay.base.errors import BelayError
from belay.base.masking import safe
from belay.base.text import one_line
from belay.engines.context import Context
from belay.model.caller import Caller
from belay.model.loop import Loop
from belay.model.records import Request
from belay.model.replies.approvals import Decided, Pending
from belay.model.states import Role
from belay.operations import lookup
from belay.project.root import project_root
from belay.store import log, loops, requests
from belay.store.connection import Store

Answer = Literal["approved", "rejected"]

_WHY_NOT = {
    "approved": "is approved already",
    "rejected": "is rejected already",
    "used": "has already been used",
    "outdated": "is out of date: what it would run has changed since",
}


def approve(context: Context, *, names: Sequence[str] = ()) -> Pending | Decided:
    """Approve one run of each numbered request, and accept each named loop. With no names, only list what waits.

    If a name is wrong, nothing is approved.
    """
    numbers, slugs = _sorted(names)
    if not (numbers or slugs):
        return pending(context)
    role = lookup.consent(context, "approve", f"/belay-approve {safe(' '.join(names), 60)}")
    reviews = [_needing_review(context.store, slug, role) for slug in slugs]
    approved = _answer(context, numbers, "approved")
    return Decided(approved, tuple(_accept(context, loop, role) for loop in reviews))


def reject(context: Context, *, names: Sequence[str] = ()) -> Pending | Decided:
    """Turn down each numbered request, or withdraw its unused approval. With no names, only list what waits."""
    numbers, slugs = _sorted(names)
    if slugs:
        raise BelayError(
            f"'{safe(slugs[0], 60)}' is not a request's number. Nothing was changed. "
            "To turn down a loop that needs review, use /belay-resume or /belay-disarm."
        )
    if not numbers:
        return pending(context)
    lookup.consent(context, "reject", f"/belay-reject {safe(' '.join(names), 60)}")
    return Decided(_answer(context, numbers, "rejected"))


def pending(context: Context) -> Pending:
    """Return what waits in the caller's project or session, with a count of what waits elsewhere."""
    store, caller = context.store, context.caller
    waiting: list[Request] = []
    reviews: list[Loop] = []
    elsewhere: Counter[str] = Counter()
    for loop_id, count in requests.waiting_by_loop(store).items():
        loop = loops.get(store, loop_id)
        if loop is None or _is_here(loop, caller):
            waiting += requests.waiting(store, loop_id)
        else:
            elsewhere[loop.place.root] += count
    for loop in loops.in_state(store, ["needs-review"], limit=requests.LISTED):
        if _is_here(loop, caller):
            reviews.append(loop)
        else:
            elsewhere[loop.place.root] += 1
    return Pending(tuple(sorted(waiting)), tuple(reviews), dict(elsewhere))


def _is_here(loop: Loop, caller: Caller) -> bool:
    """A worktree is a project of its own, even if it lies inside another. One that is gone shows everywhere."""
    root = Path(loop.place.root)
    if (caller.session_id and loop.session_id == caller.session_id) or not loop.place.root or not root.is_dir():
        return True
    return project_root(Path(caller.cwd).resolve(), str(root)) in (str(root), loop.place.armed_root)


def _sorted(names: Sequence[str]) -> tuple[list[int], list[str]]:
    """Return the numbers among *names*, and the other words. Commas separate them too."""
    words = dict.fromkeys(" ".join(names).replace(",", " ").split())
    numbers = [word for word in words if word.isdecimal() and len(word) < 16]
    return list(dict.fromkeys(map(int, numbers))), [word for word in words if word not in numbers]


def _needing_review(store: Store, name: str, role: Role) -> Loop:
    loop = loops.named(store, one_line(name, 100))
    if not loop or not loop.allows("accept", role):
        raise _nothing_named(name)
    return loop


def _answer(context: Context, numbers: list[int], answer: Answer) -> tuple[Request, ...]:
    store = context.store
    with store.transaction():
        found = [_open_request(store, number, answer) for number in numbers]
        answered = tuple(requests.decide(store, request, answer, now=time.time()) for request in found)
    for request in answered:
        once = ", once," if answer == "approved" else ""
        _log(context, request.loop_id, answer, f"request {request.id}{once} in {request.cwd}", request.action)
    return answered


def _open_request(store: Store, number: int, answer: Answer) -> Request:
    """Return a request that can still be given *answer*. The user may change their mind until it is used."""
    request = requests.get(store, number)
    if request is None:
        raise _nothing_named(str(number))
    if request.state in (answer, "used", "outdated"):
        raise BelayError(
            f"request {number} {_WHY_NOT[request.state]}. Nothing was changed. /belay-approve lists what waits."
        )
    return request


def _nothing_named(name: str) -> BelayError:
    return BelayError(f"nothing waits under the name '{safe(name, 60)}'. /belay-approve lists what does.")


def _accept(context: Context, loop: Loop, role: Role) -> Loop:
    from belay.engines.embedded.accepting import accept  # listing and approving need no check to run

    accepted = accept(context, loop, role)
    doubts = "; ".join(doubt.line() for doubt in accepted.progress.findings.doubts)
    _log(context, loop.id, "approved", "the changes to the checks are accepted", doubts)
    return accepted


def _log(context: Context, loop_id: str, answer: Answer, reason: str, excerpt: str) -> None:
    session_id = context.caller.session_id
    log.record(context.store, "approval", answer, reason, session_id=session_id, loop_id=loop_id, excerpt=excerpt)
