"""The one dispatcher. It runs in the server when the relay reaches it, and otherwise in the hook's own process."""

import importlib

from belay.base import config as config_file
from belay.doors.hooks.event import Event, Reply
from belay.store import markers

# Each event imports only its own handler.
_HANDLERS = {
    "pre-tool-use": ("tool_call", "before_tool"),
    "stop": ("stop", "at_stop"),
    "stop-failure": ("failure", "at_failure"),
    "pre-compact": ("failure", "before_compaction"),
    "wake": ("waker", "become_waker"),
    "wake-due": ("stop", "when_due"),
    "permission-request": ("dialog", "at_dialog"),
    "post-tool-use": ("session", "after_worktree_tool"),
    "config-change": ("settings", "at_change"),
    "session-start": ("session", "at_start"),
    "session-end": ("session", "at_end"),
    "user-prompt-submit": ("session", "at_prompt"),
    "user-prompt-expansion": ("slash", "at_command"),
    "subagent-start": ("subagents", "at_start"),
    "subagent-stop": ("subagents", "at_stop"),
}


def dispatch(event: Event) -> Reply:
    if event.name not in _HANDLERS:
        return Reply()
    if not event.fields:
        raise ValueError("the hook's input is not a JSON object")
    config = config_file.load()
    if config_file.config_path().exists():
        markers.note_config(config)
    module, function = _HANDLERS[event.name]
    reply: Reply = getattr(importlib.import_module(f"belay.doors.hooks.{module}"), function)(event, config)
    return reply
