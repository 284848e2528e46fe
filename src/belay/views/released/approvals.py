"""`belay approve --json`."""

from belay.base.jsonish import Json
from belay.model.loop import Loop
from belay.model.replies.approvals import Accepted, Approved, Pending
from belay.views.released import parts


def approved(reply: Pending | Approved | Accepted) -> Json:
    match reply:
        case Pending(requests, reviews):
            return {
                "requests": [parts.request(request) for request in requests],
                "reviews": [parts.named(loop) | {"weakened": _doubts(loop)} for loop in reviews],
            }
        case Approved(request):
            return {"ok": True, "request": parts.request(request)}
        case Accepted(loop):
            return {"ok": True, **parts.named(loop), "status": loop.state, "accepted": _doubts(loop)}


def _doubts(loop: Loop) -> list[str]:
    return [doubt.line() for doubt in loop.progress.findings.doubts]
