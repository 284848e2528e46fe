"""A /belay-loop with no check. Claude drafts the checks; until the user next types, the gate is on already."""

from collections.abc import Mapping
from typing import Any

from belay.model.request import ArmRequest
from belay.store import sessions
from belay.store.connection import Store


def begin(store: Store, session_id: str, arguments: Mapping[str, Any]) -> None:
    """Keep the user's flags, so that they do not depend on Claude passing them on."""
    sessions.update(store, session_id, draft=dict(arguments), draft_held=False)


def completed(users: ArmRequest, claudes: ArmRequest) -> ArmRequest:
    """Return the user's request with Claude's checks. It cannot become an earlier loop, or one with looser rules."""
    return users._replace(
        commands=claudes.commands,
        criteria=claudes.criteria,
        constraints=(*users.constraints, *claudes.constraints),
        cwd=users.cwd or claudes.cwd,
    )


def may_send_back(store: Store, session_id: str) -> bool:
    """An agent that stops with nothing armed is sent back once."""
    if sessions.get(store, session_id).draft_held:
        return False
    sessions.update(store, session_id, draft_held=True)
    return True
