"""Stop: hold the agent, or let it go and tell the user why. Also the wake-up that ends a wait."""

import os
import time

from belay.base.config import Config
from belay.base.jsonish import items, string, table
from belay.base.masking import mask, safe
from belay.base.text import cap_bytes, clean
from belay.doors.hooks import news, twins, waker
from belay.doors.hooks.event import Event, Reply
from belay.doors.hooks.queue import Queue
from belay.engines.context import Context, Watcher
from belay.engines.registry import engine_of
from belay.host import transcript
from belay.model.evidence import Background
from belay.model.loop import Loop
from belay.operations import drafts, following, lifecycle, stop, waiting
from belay.operations.cover import find_cover, remember_gate
from belay.operations.opening import open_context
from belay.operations.reopening import reopen_if_changed
from belay.operations.stop import StopEvent
from belay.store import requests, tickets
from belay.views import briefs, notices, stops, waits

_CLOSING_BYTES = 2000
_POLL_S = 0.5


def at_stop(event: Event, config: Config) -> Reply:
    if not event.session_id:
        return Reply()
    with open_context(config, event.caller(), Watcher(event.abandoned)) as context:
        following.settle(context, event.transcript, host_pid=event.host_pid, patient=True)
        cover = find_cover(context)
        if not (cover.loop or cover.gate) or not twins.is_first(context.store, event):
            return Reply()
        remember_gate(context, cover)
        prompts = [string(table(cron).get("prompt")) for cron in items(event.fields.get("session_crons"))]
        lifecycle.note_scheduled(context.store, event.session_id, prompts, complete=True)
        stopping = _read(event)
        if loop := cover.loop or reopen_if_changed(context, cover.gate):
            loop = waiting.turn_began(context, loop, answered=True)
            reply = _rule_or_yield(context, loop, event, stopping)
            return reply if event.interactive else _wait_here(context, event, reply)
        if cover.drafting and not (stopping.plan_mode or stopping.background.has_subagent):
            return _undrafted(context, event.session_id)
    return Reply()


def when_due(event: Event, config: Config) -> Reply:
    """Answer the waker, which wakes the session if the reply has words for the agent."""
    with open_context(config, event.caller()) as context:
        return _wake(context, event)


def _read(event: Event) -> StopEvent:
    said = event.text("last_assistant_message")
    return StopEvent(
        event.session_id,
        event.attempt,
        closing_words=cap_bytes(mask(clean(said[: 2 * _CLOSING_BYTES])), _CLOSING_BYTES),
        plan_mode=event.text("permission_mode") == "plan",
        background=_background(event),
        can_wake=lambda: waker.is_live(event) if event.interactive else os.path.exists(event.transcript),
    )


def _background(event: Event) -> Background:
    tasks = map(table, items(event.fields.get("background_tasks")))
    running = [task for task in tasks if task.get("status", "running") == "running"]
    kinds = [string(task.get("type")) for task in running]
    names = [string(task.get("description")) or string(task.get("type")) for task in running]
    return Background(
        safe("; ".join(names)),
        has_subagent="subagent" in kinds or "workflow" in kinds,
        has_teammate="teammate" in kinds,
    )


def _rule_or_yield(context: Context, loop: Loop, event: Event, stopping: StopEvent) -> Reply:
    """A hold would keep what the user has typed in the queue, so that goes first."""
    if loop.state != "active":
        return _rule(context, loop, stopping)
    queue = Queue(context.store, event)
    watch_turn = False
    waiting.keep_waker(context, loop)
    try:
        if queue.lets_user_in():
            watch_turn = True
            return Reply()
        watcher = context.watcher._replace(cancelled=lambda: event.abandoned() or queue.calls_off_loop())
        reply = _rule(context._replace(watcher=watcher), loop, stopping)
        # The host ends a turn after too many holds in a row, and does not say so.
        watch_turn = queue.has_called_off or bool(reply.context and event.fields.get("stop_hook_active"))
        return reply
    finally:
        waiting.release_waker(context, watch_turn=watch_turn and event.interactive)


def _rule(context: Context, loop: Loop, stopping: StopEvent) -> Reply:
    ruling = stop.at_stop(context, loop, stopping)
    message = stops.for_user(ruling)
    stop.log_ruling(context, ruling, stopping, notice=message)
    if message and not ruling.verdict.sends_back:
        message += notices.still_waiting(requests.waiting(context.store, loop.id))
    if message and context.config.unreadable:
        message += f"\nbelay: {context.config.warnings[0]}"
    return Reply(message, context=stops.for_agent(ruling, context.config)).plus(news.of_state(context, loop, message))


def _wait_here(context: Context, event: Event, reply: Reply) -> Reply:
    """A headless run has no waker, so this hook sits out the wait, or leaves as soon as the host has a turn to run."""
    while (ticket := tickets.get(event.session_id)) and ticket.due != tickets.UNDECIDED:
        if ticket.due <= time.time():
            return reply.plus(_wake(context, event))
        if event.abandoned() or transcript.queued(event.transcript):
            break
        time.sleep(_POLL_S)
    return reply


def _wake(context: Context, event: Event) -> Reply:
    due = waiting.come_due(context, event.transcript)
    if due is None:
        return Reply()
    loop = due.loop
    if due.outcome == "out-of-bounds":  # it ends as at any stop, so a pass still comes before the bound
        return _rule(context, loop, StopEvent(event.session_id, f"{event.attempt}-due"))
    if due.outcome == "given-up":
        return Reply(waits.paused(loop)).plus(news.of_state(context, loop, waits.paused(loop)))
    opening = waits.PICKED_UP if due.outcome == "picked-up" else waits.woken(loop, now=time.time())
    return Reply(context=briefs.brief(loop, engine_of(loop).evidence(context, loop), opening=opening))


def _undrafted(context: Context, session_id: str) -> Reply:
    if drafts.may_send_back(context.store, session_id):
        return Reply("belay: Claude has not armed the loop yet, and is sent back to do that.", briefs.DRAFTING)
    return Reply('belay: Claude armed no loop, so nothing was checked. Type /belay-loop again, with --check "COMMAND".')
