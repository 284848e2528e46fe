"""SubagentStart and SubagentStop, which the caps count. Hearing of either twice changes nothing."""

import time

from belay.base.config import Config
from belay.doors.hooks.event import Event, Reply
from belay.operations import counting, review
from belay.operations.opening import open_context


def at_start(event: Event, config: Config) -> Reply:
    with open_context(config, event.caller()) as context:
        counting.started(context.store, event.session_id, event.text("agent_id"), now=time.time())
    return Reply()


def at_stop(event: Event, config: Config) -> Reply:
    transcript = event.text("agent_transcript_path")
    with open_context(config, event.caller()) as context:
        counting.stopped(context.store, event.session_id, event.text("agent_id"), transcript, now=time.time())
        review.subagent_stopped(context, event.text("agent_type"), event.text("last_assistant_message"))
    return Reply()
