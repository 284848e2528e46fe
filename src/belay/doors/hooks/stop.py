"""Stop: hold the agent, or let it go and tell the user why."""

from belay.base.config import Config
from belay.base.jsonish import items, string, table
from belay.base.masking import mask
from belay.base.text import cap_bytes, clean
from belay.doors.hooks import twins
from belay.doors.hooks.event import Event, Reply
from belay.engines.context import Context, Watcher
from belay.model.loop import Loop
from belay.operations import drafts, lifecycle, stop
from belay.operations.cover import find_cover, remember_gate
from belay.operations.opening import open_context
from belay.operations.reopening import reopen_if_changed
from belay.operations.stop import StopEvent
from belay.store import requests
from belay.views import briefs, notices, stops

_CLOSING_BYTES = 2000


def at_stop(event: Event, config: Config) -> Reply:
    if not event.session_id:
        return Reply()
    with open_context(config, event.caller(), Watcher(event.abandoned)) as context:
        cover = find_cover(context)
        if not (cover.loop or cover.gate) or not twins.is_first(context.store, event):
            return Reply()
        remember_gate(context, cover)
        prompts = [string(table(cron).get("prompt")) for cron in items(event.fields.get("session_crons"))]
        lifecycle.note_scheduled(context.store, event.session_id, prompts, complete=True)
        stopping = _read(event)
        if loop := cover.loop or reopen_if_changed(context, cover.gate):
            return _rule(context, loop, stopping)
        if cover.drafting and not (stopping.plan_mode or stopping.subagent_running):
            return _undrafted(context, event.session_id)
    return Reply()


def _read(event: Event) -> StopEvent:
    said = event.text("last_assistant_message")
    return StopEvent(
        event.session_id,
        event.attempt,
        closing_words=cap_bytes(mask(clean(said[: 2 * _CLOSING_BYTES])), _CLOSING_BYTES),
        plan_mode=event.text("permission_mode") == "plan",
        subagent_running=any(map(_will_wake_the_agent, items(event.fields.get("background_tasks")))),
    )


def _will_wake_the_agent(task: object) -> bool:
    """A shell or a monitor may never finish, so only agents count."""
    fields = table(task)
    return fields.get("type") in ("subagent", "workflow") and fields.get("status", "running") == "running"


def _rule(context: Context, loop: Loop, stopping: StopEvent) -> Reply:
    ruling = stop.at_stop(context, loop, stopping)
    message = stops.for_user(ruling)
    stop.log_ruling(context, ruling, stopping, notice=message)
    if message and not ruling.verdict.sends_back:
        message += notices.still_waiting(requests.waiting(context.store, loop.id))
    if message and context.config.unreadable:
        message += f"\nbelay: {context.config.warnings[0]}"
    return Reply(message, context=stops.for_agent(ruling, context.config))


def _undrafted(context: Context, session_id: str) -> Reply:
    if drafts.may_send_back(context.store, session_id):
        return Reply("belay: Claude has not armed the loop yet, and is sent back to do that.", briefs.DRAFTING)
    return Reply('belay: Claude armed no loop, so nothing was checked. Type /belay-loop again, with --check "COMMAND".')
