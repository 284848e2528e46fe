"""The replies of the operations that change a loop or run its checks."""

from belay.base.jsonish import Json
from belay.model.replies.changes import Assessed, Disarmed, Paused, Resumed
from belay.views.released import parts


def paused(reply: Paused) -> Json:
    return {"ok": True, **parts.named(reply.loop), "paused": True}


def resumed(reply: Resumed) -> Json:
    return {"ok": True, **parts.named(reply.loop), "paused": False}


def disarmed(reply: Disarmed) -> Json:
    named = parts.named(reply.loop) if reply.loop else {"goalId": None, "slug": None}
    note = {"note": reply.note} if reply.note else {}
    return {"ok": True, **named, "disarmed": True, "unfocused": reply.unfocused, **note}


def assessed(reply: Assessed) -> Json:
    return {
        "ok": True,
        **parts.named(reply.loop),
        "status": reply.loop.state,
        "passing": reply.passing,
        "weakened": [doubt.line() for doubt in reply.doubts],
        "checks": [parts.result(result, output=True) for result in reply.results],
    }
