"""The entries that belay adds to Claude Code's files, and how to tell them from anyone else's.

They derive from the plugin's own hooks.json, manifest and commands/, so the two routes cannot drift apart.
"""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from belay.operations.install import plugin

NAME = "belay"
_ROOT_VARIABLE = "${CLAUDE_PLUGIN_ROOT}"
_ENTRY = "/hooks/entry"
_NODE_SCRIPT = r".*/bin/(belay|conductor)\.mjs"


class Hook(NamedTuple):
    """One hook, and its place under `hooks`: the event, the group's index and its own."""

    event: str
    group_index: int
    position: int
    group: dict[str, Any]
    entry: dict[str, Any]

    @property
    def root(self) -> Path:
        return Path(self.entry["command"].removesuffix(_ENTRY))


def field(value: object, *keys: str) -> Any:
    """Look *keys* up in nested JSON objects. Anything missing or of another shape gives None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def hooks_in(settings: object) -> Iterator[Hook]:
    events = field(settings, "hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group_index, group in _objects(groups):
            for position, entry in _objects(group.get("hooks")):
                yield Hook(event, group_index, position, group, entry)


def _objects(items: object) -> list[tuple[int, dict[str, Any]]]:
    return [pair for pair in enumerate(items) if isinstance(pair[1], dict)] if isinstance(items, list) else []


def wanted_hooks(root: Path | None = None) -> list[Hook]:
    return list(hooks_in(_plugin_file("hooks/hooks.json", root or plugin.root())))


def wanted_server(root: Path | None = None) -> dict[str, Any]:
    return {"type": "stdio", **_plugin_file(".claude-plugin/plugin.json", root or plugin.root())["mcpServers"][NAME]}


def wanted_commands() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted((plugin.root() / "commands").glob("*.md"))}


def _plugin_file(name: str, root: Path) -> Any:
    text = (plugin.root() / name).read_text("utf-8")
    return json.loads(text.replace(_ROOT_VARIABLE, json.dumps(str(root))[1:-1]))


def is_our_hook(hook: Hook) -> bool:
    """Recognise the entry script of any copy of belay. If that copy is gone, the whole entry has to match."""
    if not str(hook.entry.get("command")).endswith(_ENTRY):
        return False
    same_event = [wanted.entry for wanted in wanted_hooks(hook.root) if wanted.event == hook.event]
    try:
        name = field(json.loads((hook.root / ".claude-plugin/plugin.json").read_bytes()), "name")
    except (OSError, ValueError):
        return hook.entry in same_event
    return bool(name == NAME)


def is_node_hook(hook: Hook) -> bool:
    pattern = rf'"[^"]+" "{_NODE_SCRIPT}" hook (stop|pre-tool-use|session-start)'
    return bool(re.fullmatch(pattern, str(hook.entry.get("command"))))


def is_our_server(server: object) -> bool:
    return str(field(server, "command")).endswith("/bin/belay") and field(server, "args") == ["mcp"]


def is_node_server(server: object) -> bool:
    match field(server, "args"):
        case [str(script), "mcp"]:
            return bool(re.fullmatch(_NODE_SCRIPT, script))
    return False


class StatusLine(NamedTuple):
    """belay's status line, and the user's own command if it runs in front of one."""

    launcher: str
    then: str | None = None

    def command(self) -> str:
        return shlex.join([self.launcher, "statusline", *([] if self.then is None else ["--then", self.then])])


def our_status_line(settings: object) -> StatusLine | None:
    command = str(field(settings, "statusLine", "command"))
    try:
        launcher, _, *flags = shlex.split(command)
    except ValueError:
        return None
    line = StatusLine(launcher, flags[-1] if flags else None)
    return line if launcher.endswith("/bin/belay") and line.command() == command else None


def plugin_choice(settings: object) -> bool | None:
    """Return whether *settings* turn the plugin on or off, from any marketplace, or None if they do not say."""
    plugins = field(settings, "enabledPlugins")
    choices = [on for name, on in plugins.items() if name.startswith(f"{NAME}@")] if isinstance(plugins, dict) else []
    return any(choices) if choices else None
