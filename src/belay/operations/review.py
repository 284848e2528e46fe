"""The reviewing subagent, as the hooks see it start and stop."""

from collections.abc import Mapping

from belay.base.jsonish import Json
from belay.engines.context import Context
from belay.model.loop import Loop
from belay.model.review import is_reviewer
from belay.operations.cover import find_cover


def call_for_reviewer(context: Context, given: Mapping[str, object]) -> Json | None:
    """Return the Agent call that belay makes in place of the agent's, or None if no review is wanted here."""
    loop = _under_review(context, given.get("subagent_type"))
    if loop is None:
        return None
    from belay.engines.embedded import reviewing  # most subagents are not the reviewer

    kept = {name: given[name] for name in ("subagent_type", "description") if name in given}
    return kept | {"prompt": reviewing.begin(context, loop), "run_in_background": False}


def subagent_stopped(context: Context, agent_type: str, answer: str) -> None:
    if loop := _under_review(context, agent_type):
        from belay.engines.embedded import reviewing

        reviewing.conclude(context, loop, answer)


def _under_review(context: Context, agent_type: object) -> Loop | None:
    loop = find_cover(context).loop if is_reviewer(agent_type) else None
    return loop if loop and loop.options.review and loop.progress.start else None
