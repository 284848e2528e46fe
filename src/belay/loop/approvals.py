"""What waits for the user: calls that the gate queued, and passes with weakened checks."""

import time

from belay.config import Config
from belay.errors import BelayError
from belay.jsonish import Json
from belay.loop import lookup
from belay.loop.model import Caller
from belay.store import log, loops, requests, rounds
from belay.store.database import Store
from belay.text import one_line


def pending(store: Store) -> Json:
    reviews = loops.in_state(store, ["needs-review"], limit=requests.LISTED)
    return {
        "requests": [request._asdict() for request in requests.waiting(store)],
        "reviews": [
            {"goalId": loop.id, "slug": loop.slug, "weakened": [f"{c.path}: {c.what}" for c in loop.weakened]}
            for loop in reviews
        ],
    }


def approve(store: Store, config: Config, caller: Caller, name: str) -> Json:
    """Approve one run of a queued call, named by its number, or accept a loop that needs review."""
    lookup.require_consent(store, config, caller, "approve", f"/belay-approve {name}")
    is_number = name.isdecimal() and len(name) < 16
    if is_number and (request := requests.approve(store, int(name), now=time.time())):
        reason = f"request {request.id}, once, in {request.cwd}"
        _log(store, caller, request.loop_id, reason, request.action)
        return {"ok": True, "request": request._replace(state="approved")._asdict()}
    loop = loops.named(store, one_line(name, 100))
    if not loop or loop.state != "needs-review":
        raise BelayError(f"nothing waits under the name '{log.safe(name, 60)}'. /belay-approve lists what does.")
    from belay.loop.measure import Watcher, measure

    measured = measure(loop, config, Watcher())  # the code may have changed since the run that passed
    with store.transaction():
        rounds.add(store, loop.id, "assess", measured.results, session_id=caller.session_id, now=time.time())
        accepted = measured.passing and loops.get(store, loop.id) == loop
        if accepted:
            loops.save(store, loop.enter("converged", now=time.time()))
    if not accepted:
        raise BelayError(
            f"{loop.slug} has changed, or its checks no longer pass, so it is not accepted. See /belay-report."
        )
    changes = [f"{change.path}: {change.what}" for change in loop.weakened]
    _log(store, caller, loop.id, "the changes to the checks are accepted", "; ".join(changes))
    return {"ok": True, "goalId": loop.id, "slug": loop.slug, "status": "converged", "accepted": changes}


def _log(store: Store, caller: Caller, loop_id: str, reason: str, excerpt: str) -> None:
    log.record(store, "approval", "approved", reason, session_id=caller.session_id, loop_id=loop_id, excerpt=excerpt)
