"""SubagentStart and SubagentStop, which the caps count. Hearing of either twice changes nothing."""

import time

from belay.base.config import Config
from belay.caps import counting
from belay.doors.hooks.event import Event, Reply
from belay.store.database import open_store


def at_start(event: Event, config: Config) -> Reply:
    with open_store() as store:
        counting.started(store, event.session_id, event.text("agent_id"), now=time.time())
    return Reply()


def at_stop(event: Event, config: Config) -> Reply:
    transcript = event.text("agent_transcript_path")
    with open_store() as store:
        counting.stopped(store, event.session_id, event.text("agent_id"), transcript, now=time.time())
    return Reply()
