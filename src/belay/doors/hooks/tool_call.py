"""PreToolUse: the loop's time and cost, then the gate, then the caps."""

import sqlite3
import time
from pathlib import Path

from belay.base import jsonish
from belay.base.config import Config
from belay.caps.decide import SEARCH_TOOL, SPAWN_TOOLS
from belay.doors.hooks import news, twins
from belay.doors.hooks.event import Event, Reply
from belay.engines.context import Context, Watcher
from belay.model.loop import Loop
from belay.model.states import RUNNING
from belay.operations import dialogs, following, gating, lifecycle, waiting
from belay.operations.cover import find_cover, remember_gate
from belay.operations.gating import Call
from belay.operations.opening import open_context
from belay.protect import swap
from belay.store import log, requests

_WRITERS = ("Bash", "PowerShell", "Edit", "MultiEdit", "Write", "NotebookEdit")
_SCHEDULERS = ("CronCreate", "ScheduleWakeup")


def before_tool(event: Event, config: Config) -> Reply:
    call = read_call(event)
    with open_context(config, event.caller(), Watcher(event.abandoned)) as context:
        following.settle(context, event.transcript, host_pid=event.host_pid, patient=True)
        cover = find_cover(context)
        if cover.loop and not event.text("agent_id"):
            waiting.turn_began(context, cover.loop, answered=True)
        reply = Reply()
        if loop := cover.gate:
            remember_gate(context, cover)
            if call.tool in _SCHEDULERS:  # a turn that is halted or fails has no stop to list them
                prompt = jsonish.string(call.input.get("prompt"))
                lifecycle.note_scheduled(context.store, event.session_id, [prompt], complete=False)
            reply = _overrun(context, loop)
            if not reply.halt:
                gated = _during_a_swap(loop, call, event) or _gate(context, loop, call, drafting=cover.drafting)
                reply = reply.plus(gated)
        if reply.decision != "deny" and (loop or config.caps_scope == "always"):
            reply = reply.plus(_reviewer(context, call) or _caps(context, call, event))
        # The host merges two decisions by itself, but would show two messages.
        if (reply.message or reply.context) and not twins.is_first(context.store, event):
            reply = reply._replace(message="", context="")
    return reply


def read_call(event: Event) -> Call:
    return Call(
        id=event.text("tool_use_id") or event.attempt,
        tool=event.text("tool_name"),
        input=jsonish.table(event.fields.get("tool_input")),
        host_pid=event.host_pid,
    )


def _overrun(context: Context, loop: Loop) -> Reply:
    if loop.bounds.max_time_s is None and loop.bounds.max_cost is None:
        return Reply()
    from belay.operations.overrun import overrun

    if not (ruling := overrun(context, loop)):
        return Reply()
    if not ruling.verdict.event:
        return Reply(context=f"[belay] The loop's {ruling.verdict.cause} is used up: stop now, so that it can end.")
    from belay.views import notices

    note = notices.exhausted(ruling)
    session_id = context.caller.session_id
    log.record(context.store, "loop", "halt", note.removeprefix("belay: "), session_id=session_id, loop_id=loop.id)
    note += notices.still_waiting(requests.waiting(context.store, loop.id))
    return Reply(halt=note, decision="deny", reason=note, alert=news.of_state(context, loop, note).alert)


def _during_a_swap(loop: Loop, call: Call, event: Event) -> Reply | None:
    """An edit would be made to a stand-in, and a command could commit one. A check's own agent is part of the run."""
    if call.tool not in _WRITERS or "BELAY_CHECK" in event.env or not loop.cwd or not swap.is_swapped(Path(loop.cwd)):
        return None
    from belay.views.doubts import SWAPPED

    return Reply(decision="deny", reason=SWAPPED)


def _gate(context: Context, loop: Loop, call: Call, *, drafting: bool) -> Reply:
    if call.tool == "EnterPlanMode" and loop.state in RUNNING and not (drafting or context.caller.attends(loop)):
        return Reply(decision="deny", reason=dialogs.refuse_plan_mode(context, loop).reason)
    if answer := gating.answer(context, loop, call, drafting=drafting):
        alert = news.announce(context, loop, "queued", answer.notice).alert
        return Reply(answer.notice, decision=answer.decision, reason=answer.reason, alert=alert)
    return Reply(decision="allow") if dialogs.is_belays_own(call) else Reply()


def _reviewer(context: Context, call: Call) -> Reply | None:
    """The reviewer of --review gets belay's prompt, and no cap turns it back."""
    if call.tool not in SPAWN_TOOLS:
        return None
    from belay.operations.review import call_for_reviewer

    replacement = call_for_reviewer(context, call.input)
    return Reply(tool_input=replacement) if replacement else None


def _caps(context: Context, call: Call, event: Event) -> Reply:
    if call.tool not in (*SPAWN_TOOLS, SEARCH_TOOL, "SendMessage") or not event.session_id:
        return Reply()
    from belay.operations.counting import admit, would_resume

    config = context.config
    enforce = not event.headless or "enforce" in (config.caps_headless, event.env.get("BELAY_CAPS_HEADLESS"))
    recipient = jsonish.string(call.input.get("to"))
    try:
        if call.tool == "SendMessage" and not would_resume(context.store, event.session_id, recipient, now=time.time()):
            return Reply()
        ruling = admit(context.store, config, event.session_id, call.tool, call.id, enforce=enforce, now=time.time())
    except (sqlite3.Error, ValueError, TypeError, AttributeError):
        return Reply()  # caps that cannot count never deny by accident
    text = f"belay: {ruling.message}"
    if ruling.answer == "deny":
        return Reply(decision="deny", reason=text)
    return Reply() if ruling.answer == "allow" else Reply(text, context=text)
