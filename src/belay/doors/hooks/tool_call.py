"""PreToolUse: the loop's time and cost, then the gate, then the caps."""

import sqlite3
import time

from belay.base import jsonish
from belay.base.config import Config
from belay.caps.decide import SEARCH_TOOL, SPAWN_TOOLS
from belay.doors.hooks import twins
from belay.doors.hooks.event import Event, Reply
from belay.loop import lifecycle
from belay.loop.cover import find_cover, remember_gate
from belay.model.loop import Loop
from belay.operations import gating as policy
from belay.operations.gating import Call
from belay.store.database import Store, open_store

_SCHEDULERS = ("CronCreate", "ScheduleWakeup")


def before_tool(event: Event, config: Config) -> Reply:
    caller = event.caller()
    call = Call(
        id=event.text("tool_use_id") or event.attempt,
        session_id=event.session_id,
        tool=event.text("tool_name"),
        input=jsonish.table(event.fields.get("tool_input")),
        cwd=caller.cwd,
        permission_mode=event.text("permission_mode"),
        headless=event.headless,
    )
    with open_store() as store:
        cover = find_cover(store, config, caller)
        reply = Reply()
        if loop := cover.gate:
            remember_gate(store, cover, call.session_id)
            if call.tool in _SCHEDULERS:  # a turn that is halted or fails has no stop to list them
                prompt = jsonish.string(call.input.get("prompt"))
                lifecycle.note_scheduled(store, call.session_id, [prompt], complete=False)
            reply = _overrun(store, loop, call) or _gate(store, config, loop, call, drafting=cover.drafting)
        if reply.decision != "deny" and (loop or config.caps_scope == "always"):
            reply = reply.plus(_caps(store, config, call, event))
        # The host merges two decisions by itself, but would show two messages.
        if (reply.message or reply.context) and not twins.is_first(store, event):
            reply = reply._replace(message="", context="")
    return reply


def _overrun(store: Store, loop: Loop, call: Call) -> Reply | None:
    if loop.max_time_s is None and loop.max_cost is None:
        return None
    from belay.loop.endings import overrun

    note = overrun(store, loop, call.session_id, now=time.time())
    return Reply(halt=note, decision="deny", reason=note) if note else None


def _gate(store: Store, config: Config, loop: Loop, call: Call, *, drafting: bool) -> Reply:
    answer = policy.answer(store, config, loop, call, drafting=drafting)
    return Reply(answer.notice, decision=answer.decision, reason=answer.reason) if answer else Reply()


def _caps(store: Store, config: Config, call: Call, event: Event) -> Reply:
    if call.tool not in (*SPAWN_TOOLS, SEARCH_TOOL) or not call.session_id:
        return Reply()
    from belay.caps.counting import admit

    enforce = not call.headless or "enforce" in (config.caps_headless, event.env.get("BELAY_CAPS_HEADLESS"))
    try:
        ruling = admit(store, config, call.session_id, call.tool, call.id, enforce=enforce, now=time.time())
    except (sqlite3.Error, ValueError, TypeError):
        return Reply()  # caps that cannot count never deny by accident
    text = f"belay: {ruling.message}"
    if ruling.answer == "deny":
        return Reply(decision="deny", reason=text)
    return Reply() if ruling.answer == "allow" else Reply(text, context=text)
