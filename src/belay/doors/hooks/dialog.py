"""PermissionRequest, which runs while a dialog is up. The first answer wins, the user's or this one."""

import time

from belay.base.config import Config
from belay.base.masking import safe
from belay.doors.hooks import news, twins
from belay.doors.hooks.event import Event, Reply
from belay.doors.hooks.tool_call import read_call
from belay.engines.context import Context
from belay.host import process, transcript
from belay.model.loop import Loop
from belay.model.states import RUNNING
from belay.operations import dialogs
from belay.operations.cover import find_cover
from belay.operations.gating import Call
from belay.operations.opening import open_context

_POLL_S = 0.5


def at_dialog(event: Event, config: Config) -> Reply:
    if event.headless:  # no dialog waits there: the call is refused, or the program that started the run decides
        return Reply()
    call = read_call(event)
    with open_context(config, event.caller()) as context:
        loop = _running_loop(context)
        if loop is None or not twins.is_first(context.store, event):
            return Reply()
        if context.caller.attends(loop) or config.gate_mode == "ask":
            news.announce(context, loop, "asks", f"{loop.slug} waits for your answer: {safe(call.action)}")
            if event.text("agent_id"):  # a background subagent's dialog comes up only once this hook has returned
                return Reply()
            if not _times_out(event, call, config.ask_timeout_s) or not (loop := _running_loop(context)):
                return Reply()
        answer = dialogs.turn_back(context, loop, call)
        reply = Reply(answer.notice, decision="deny", reason=answer.reason)
        return reply.plus(news.announce(context, loop, "queued", answer.notice))


def _running_loop(context: Context) -> Loop | None:
    """Return the loop whose work this dialog holds up, if it does."""
    cover = find_cover(context)
    if cover.gate is None or cover.gate.state not in RUNNING or cover.drafting:
        return None
    # A teammate's host always says that nobody is there, although someone may be with its lead.
    return cover.gate if cover.loop or cover.gate.options.unattended else None


def _times_out(event: Event, call: Call, timeout_s: float) -> bool:
    """Wait by the wall clock. The hook is not told when the user answers, so it has to look."""
    opened_at = time.time()
    while True:
        time.sleep(_POLL_S)
        waited = time.time() - opened_at
        if event.abandoned() or (waited >= min(transcript.LAG_S, timeout_s) and _is_closed(event, call)):
            return False
        if waited >= timeout_s:
            return True


def _is_closed(event: Event, call: Call) -> bool:
    if event.host_pid and process.shows_no_dialog(event.host_pid):
        return True
    return transcript.is_answered(event.transcript, call.tool, dict(call.input))
