"""`belay restore --json`."""

from belay.base.jsonish import Json
from belay.model.replies.restores import Restored


def restored(reply: Restored) -> Json:
    return {"ok": True, "restored": list(reply.paths), "replaced_kept_in": reply.replaced_kept_in}
