"""Amend a loop. Anyone may add a check; whatever loosens it is the user's alone."""

from typing import Any

from belay.base.errors import BelayError, UsageError
from belay.engines.context import Context
from belay.engines.embedded import amending
from belay.model.replies.amendments import Amended
from belay.model.states import UNFINISHED
from belay.operations import cost, lookup
from belay.store import log


def amend(
    context: Context,
    *,
    goal: str | None = None,
    commands: tuple[str, ...] = (),
    dropped: tuple[str, ...] = (),
    **settings: Any,
) -> Amended:
    if not (commands or dropped or settings):
        raise UsageError('say what to amend, as in /belay-amend --check "pytest -q tests/test_new.py".')
    loop = lookup.with_checks(context, lookup.to_change(context, goal, UNFINISHED).id)
    role = context.caller.role_for(loop)
    if not loop.unfinished:
        raise BelayError(f"{loop.slug} is {loop.state}, so nothing was amended. /belay-loop arms a new loop.")
    if role == "stranger" or (role == "agent" and not loop.is_live):
        raise lookup.only_the_user(f"amend {loop.slug}", f"/belay-amend {loop.slug}")
    if "max_cost" in settings:
        cost.require_a_source(context.store, loop.session_id)
    amended = amending.amend(context, loop, commands=commands, dropped=dropped, settings=settings)
    reason, session_id = f"by the {context.caller.actor}", context.caller.session_id
    log.record(
        context.store, "loop", "amend", reason, session_id=session_id, loop_id=loop.id, excerpt="; ".join(commands)
    )
    return amended
