"""An error has ended a turn, and no Stop follows."""

import time

from belay.base.config import Config
from belay.doors.hooks import news, twins, waker
from belay.doors.hooks.event import Event, Reply
from belay.engines.context import Watcher
from belay.host import transcript
from belay.operations import counting, following, waiting
from belay.operations.opening import open_context
from belay.views import waits


def at_failure(event: Event, config: Config) -> Reply:
    """StopFailure, for the session or for one of its subagents."""
    with open_context(config, event.caller(), Watcher(event.abandoned)) as context:
        if agent_id := event.text("agent_id"):  # it gets no SubagentStop, and wakes its parent by itself
            counting.stopped(context.store, event.session_id, agent_id, "", now=time.time())
            return Reply()
        following.settle(context, event.transcript, host_pid=event.host_pid, patient=event.interactive)
        loop = waiting.running_loop(context)
        if loop is None or not twins.is_first(context.store, event):
            return Reply()
        failure = waiting.Failure(event.text("error"), event.text("last_assistant_message"))
        if not event.interactive:
            waiting.note_failure(context, loop, failure)
            return Reply()
        failure = failure._replace(limit=_usage_limit(event))
        loop = waiting.after_failure(context, failure, can_wake=waker.is_live(event))
        return news.of_state(context, loop, waits.paused(loop)) if loop else Reply()


def before_compaction(event: Event, config: Config) -> Reply:
    """PreCompact. A compaction that fails ends the turn with no hook at all, so the waker has to look."""
    if event.interactive and not event.text("agent_id"):
        with open_context(config, event.caller()) as context:
            waiting.release_waker(context, watch_turn=True)
    return Reply()


def _usage_limit(event: Event) -> transcript.UsageLimit | None:
    """The hook is not told when a limit resets. The failed reply says, once it is in the transcript."""
    if event.text("error") != "rate_limit":
        return None
    failed_at = time.time()
    while not (reply := transcript.failed_reply(event.transcript)):
        if time.time() - failed_at > transcript.LAG_S or event.abandoned():
            return None
        time.sleep(0.05)
    return transcript.usage_limit(reply)
