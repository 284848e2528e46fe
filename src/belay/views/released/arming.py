"""`belay loop create --json` and belay_loop_create."""

from belay.base.jsonish import Json
from belay.model.replies.changes import Armed
from belay.views import briefs
from belay.views.released import failures
from belay.views.released.status import status


def armed(reply: Armed) -> Json:
    now = status(reply.status)
    return {
        "ok": True,
        "goal": now["goal"],
        "steps": [failures.step(step) for step in reply.steps],
        "status": now,
        "warnings": list(reply.warnings),
        "next": briefs.next_step(reply.loop),
    }
