"""What waits for the user: calls that the gate queued, and passes with weakened checks."""

import time

from belay.base.config import Config
from belay.base.errors import BelayError
from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.loop import lookup
from belay.model.loop import Caller, Loop
from belay.store import log, loops, requests, rounds
from belay.store.database import Store


def pending(store: Store) -> Json:
    reviews = loops.in_state(store, ["needs-review"], limit=requests.LISTED)
    return {
        "requests": [request._asdict() for request in requests.waiting(store)],
        "reviews": [
            {"goalId": loop.id, "slug": loop.slug, "weakened": [change.line() for change in loop.weakened]}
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
    return _accept(store, config, caller, loop)


def _accept(store: Store, config: Config, caller: Caller, loop: Loop) -> Json:
    """The files may have changed since the user was told, so the checks run and are compared once more."""
    from belay.loop import notices
    from belay.loop.measure import Watcher, measure, weakened

    measured = measure(loop, config, Watcher())
    current = loop._replace(weakened=weakened(loop))
    unseen = [change for change in current.weakened if change not in loop.weakened]
    with store.transaction():
        rounds.add(store, loop.id, "assess", measured.results, session_id=caller.session_id, now=time.time())
        stands = measured.passing and loops.get(store, loop.id) == loop
        if stands:
            loops.save(store, current if unseen else current.enter("converged", now=time.time()))
    if not stands:
        raise BelayError(
            f"{loop.slug} has changed, or its checks no longer pass, so it is not accepted. See /belay-report."
        )
    if unseen:
        raise BelayError(
            f"{loop.slug} is not accepted, because its checks have changed again ({notices.changes(unseen)}). "
            "/belay-report shows the diff; approve it again if that is right."
        )
    changes = [change.line() for change in current.weakened]
    _log(store, caller, loop.id, "the changes to the checks are accepted", "; ".join(changes))
    return {"ok": True, "goalId": loop.id, "slug": loop.slug, "status": "converged", "accepted": changes}


def _log(store: Store, caller: Caller, loop_id: str, reason: str, excerpt: str) -> None:
    log.record(store, "approval", "approved", reason, session_id=caller.session_id, loop_id=loop_id, excerpt=excerpt)
