"""`belay approve --json` and `belay reject --json`."""

from belay.base.jsonish import Json
from belay.model.loop import Loop
from belay.model.replies.approvals import Decided, Pending
from belay.views.released import parts


def decided(reply: Pending | Decided) -> Json:
    """The reply about a single item also has that item's fields at its top."""
    if isinstance(reply, Pending):
        return {
            "requests": [parts.request(request) for request in reply.requests],
            "reviews": [parts.named(loop) | {"weakened": _doubts(loop)} for loop in reply.reviews],
            "elsewhere": [{"root": root, "waiting": count} for root, count in reply.elsewhere.items()],
        }
    requests = [parts.request(request) for request in reply.requests]
    loops = [parts.named(loop) | {"status": loop.state, "accepted": _doubts(loop)} for loop in reply.accepted]
    items: list[Json] = [*({"request": request} for request in requests), *loops]
    return {"ok": True, **(items[0] if len(items) == 1 else {}), "requests": requests, "loops": loops}


def _doubts(loop: Loop) -> list[str]:
    return [doubt.line() for doubt in loop.progress.findings.doubts]
