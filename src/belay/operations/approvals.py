"""What waits for the user: calls that the gate queued, and loops that need review."""

import time

from belay.base.errors import BelayError
from belay.base.masking import safe
from belay.base.text import one_line
from belay.engines.context import Context
from belay.model.loop import Loop
from belay.model.replies.approvals import Accepted, Approved, Pending
from belay.model.states import Role
from belay.operations import lookup
from belay.store import log, loops, requests


def approve(context: Context, *, name: str | None = None) -> Pending | Approved | Accepted:
    """Approve one run of a queued call, named by its number, or accept a loop. With no name, list what waits."""
    store = context.store
    if not name:
        reviews = loops.in_state(store, ["needs-review"], limit=requests.LISTED)
        return Pending(tuple(requests.waiting(store)), tuple(reviews))
    role = lookup.consent(context, "approve", f"/belay-approve {name}")
    is_number = name.isdecimal() and len(name) < 16
    if is_number and (request := requests.approve(store, int(name), now=time.time())):
        _log(context, request.loop_id, f"request {request.id}, once, in {request.cwd}", request.action)
        return Approved(request._replace(state="approved"))
    loop = loops.named(store, one_line(name, 100))
    if not loop or not loop.allows("accept", role):
        raise BelayError(f"nothing waits under the name '{safe(name, 60)}'. /belay-approve lists what does.")
    return _accept(context, loop, role)


def _accept(context: Context, loop: Loop, role: Role) -> Accepted:
    from belay.engines.embedded.accepting import accept  # listing and approving need no check to run

    accepted = accept(context, loop, role)
    doubts = "; ".join(doubt.line() for doubt in accepted.progress.findings.doubts)
    _log(context, loop.id, "the changes to the checks are accepted", doubts)
    return Accepted(accepted)


def _log(context: Context, loop_id: str, reason: str, excerpt: str) -> None:
    session_id = context.caller.session_id
    log.record(context.store, "approval", "approved", reason, session_id=session_id, loop_id=loop_id, excerpt=excerpt)
