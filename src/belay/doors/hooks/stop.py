"""Stop: hold the agent, or let it go and tell the user why."""

from belay.base.config import Config
from belay.base.jsonish import items, string, table
from belay.doors.hooks import twins
from belay.doors.hooks.event import Event, Reply
from belay.loop import lifecycle
from belay.loop.cover import find_cover, remember_gate
from belay.store.database import open_store


def at_stop(event: Event, config: Config) -> Reply:
    caller = event.caller()
    if not caller.session_id:
        return Reply()
    with open_store() as store:
        cover = find_cover(store, config, caller)
        if not (cover.loop or cover.gate) or not twins.is_first(store, event):
            return Reply()
        remember_gate(store, cover, caller.session_id)
        prompts = [string(table(cron).get("prompt")) for cron in items(event.fields.get("session_crons"))]
        lifecycle.note_scheduled(store, caller.session_id, prompts, complete=True)
        plan_mode = event.text("permission_mode") == "plan"
        subagent_running = any(map(_will_wake_the_agent, items(event.fields.get("background_tasks"))))
        if not cover.loop:
            if not cover.drafting or plan_mode or subagent_running:
                return Reply()
            from belay.loop import drafts

            return Reply(*drafts.at_stop(store, caller.session_id))
        from belay.loop import endings, stop

        this = stop.Stop(caller.session_id, caller.cwd, event.attempt, plan_mode, subagent_running, event.abandoned)
        verdict = stop.at_stop(store, config, cover.loop, cover.goal, this)
        message = verdict.note
        if message and not verdict.hold:
            message += endings.still_waiting(store, cover.loop)
    if message and config.unreadable:
        message += f"\nbelay: {config.warnings[0]}"
    return Reply(message, context=verdict.reason)


def _will_wake_the_agent(task: object) -> bool:
    """A shell or a monitor may never finish, so only agents count."""
    fields = table(task)
    return fields.get("type") in ("subagent", "workflow") and fields.get("status", "running") == "running"
