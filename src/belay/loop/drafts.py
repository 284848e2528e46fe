"""A /belay-loop with no check. Claude drafts the checks; until the user next types, the gate is on already."""

from collections.abc import Mapping
from typing import Any

from belay.loop.request import ArmRequest
from belay.store import sessions
from belay.store.database import Store

INSTRUCTIONS = """\
[belay] No loop is armed yet, because the user named no check. Before any other work, look at the project and choose \
a few quick commands that only look, fail now, and will pass exactly when the objective is met. Then call the \
belay_loop_create tool with the objective and one criterion for each, like {"description": "tests pass", "probe": \
{"kind": "command", "run": "pytest -q"}, "assert": {"path": "exitCode", "op": "eq", "value": 0}}. The session and the \
user's flags are filled in for you. Without that tool, run: belay loop create --objective TEXT --check COMMAND"""


def begin(store: Store, session_id: str, request: ArmRequest) -> None:
    """Keep the user's flags, so that they do not depend on Claude passing them on."""
    given = {name: value for name, value in request._asdict().items() if value != ArmRequest._field_defaults[name]}
    sessions.update(store, session_id, draft=given, draft_held=False)


def completed(draft: Mapping[str, Any], request: ArmRequest) -> ArmRequest:
    """Return the user's request with Claude's checks. It cannot become an earlier loop, or one with looser rules."""
    users = ArmRequest(**draft)
    return users._replace(
        commands=request.commands,
        criteria=request.criteria,
        constraints=[*users.constraints, *request.constraints],
        cwd=users.cwd or request.cwd,
        max_iterations=users.max_iterations or request.max_iterations,
    )


def at_stop(store: Store, session_id: str) -> tuple[str, str]:
    """Return what to tell the user and the agent, who is stopping with nothing armed. It is sent back once."""
    if sessions.get(store, session_id).draft_held:
        return (
            'belay: Claude armed no loop, so nothing was checked. Type /belay-loop again, with --check "COMMAND".',
            "",
        )
    sessions.update(store, session_id, draft_held=True)
    return "belay: Claude has not armed the loop yet, and is sent back to do that.", INSTRUCTIONS
