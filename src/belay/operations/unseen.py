"""Find work that waits for the user, to tell a session that has no loop of its own."""

from belay.engines.context import Context
from belay.model.loop import Loop
from belay.model.replies.status import Unseen
from belay.store import loops, requests

_DAY_S = 86400
_LOOKED_AT = 5


def unseen(context: Context, *, now: float) -> Unseen | None:
    """Return the project's latest loop that has requests waiting, has a question, or has ended without converging."""
    for position, loop in enumerate(loops.in_project(context.store, context.caller.cwd, limit=_LOOKED_AT)):
        recent = [request for request in requests.waiting(context.store, loop.id) if now - request.at < 7 * _DAY_S]
        if recent or _wants_the_user(loop, now - loop.changed_at, is_latest=position == 0):
            return Unseen(loop, len(recent))
    return None


def _wants_the_user(loop: Loop, age_s: float, *, is_latest: bool) -> bool:
    """An ending that asks for no decision is news for a day, and only until another loop is armed."""
    if loop.state == "needs-review" or loop.cause == "question":
        return age_s < 7 * _DAY_S
    return loop.state in ("stalled", "exhausted") and is_latest and age_s < _DAY_S
