"""`belay loop amend --json` and belay_loop_amend."""

from belay.base.jsonish import Json
from belay.model.replies.amendments import Amended
from belay.views.amendments import next_step
from belay.views.released import parts


def amended(reply: Amended) -> Json:
    return {
        "ok": True,
        **parts.named(reply.loop),
        "added": [parts.result(result, output=True) for result in reply.results],
        "dropped": [check.id for check in reply.dropped],
        "owes_proof": reply.loop.owes_proof,
        "warnings": list(reply.warnings),
        "next": next_step(reply) or None,
    }
