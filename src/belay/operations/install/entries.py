"""The entries that belay adds to Claude Code's files, and how to tell them from anyone else's.

They derive from the plugin's own hooks.json, manifest and Markdown files, so the two routes cannot drift apart.
"""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from belay.base import jsonish
from belay.base.jsonish import Json
from belay.operations.install import plugin

NAME = "belay"
# The plugin's folders of Markdown files, and what each file is. Claude Code's config folder has the same folders.
PROMPT_FOLDERS = {"commands": "slash command", "agents": "subagent"}

_MANIFEST = ".claude-plugin/plugin.json"
_ROOT_VARIABLE = "${CLAUDE_PLUGIN_ROOT}"
_ENTRY_SCRIPT = "/hooks/entry"
_LAUNCHER = "/bin/belay"
_NODE_SCRIPT = r".*/bin/(belay|conductor)\.mjs"


class Hook(NamedTuple):
    """One hook, and its place under `hooks`: the event, the group's index and its own."""

    event: str
    group_index: int
    position: int
    group: Json
    entry: Json

    @property
    def script(self) -> str:
        return script_and_arguments(self.entry)[0]

    @property
    def verb(self) -> str:
        """Return what the script is told to do, such as `stop`."""
        return " ".join(script_and_arguments(self.entry)[1:])

    @property
    def root(self) -> Path:
        """Return the copy of belay that the script belongs to, if it is belay's."""
        return Path(self.script.removesuffix(_ENTRY_SCRIPT))

    @property
    def role(self) -> tuple[str, str, str]:
        """Return what tells this hook from belay's others, whichever copy it runs."""
        return self.event, jsonish.string(self.group.get("matcher")), self.verb

    @property
    def runs_in_background(self) -> bool:
        return bool(self.entry.get("async") or self.entry.get("asyncRewake"))


def field(value: object, *keys: str) -> Any:
    """Look *keys* up in nested JSON objects. Anything missing or of another shape gives None."""
    for key in keys:
        value = jsonish.table(value).get(key)
    return value


def command_line(entry: object) -> list[str]:
    """Return the words that Claude Code runs for a hook or a server."""
    words = [field(entry, "command"), *jsonish.items(field(entry, "args"))]
    return [str(word) for word in words]


def script_and_arguments(entry: object) -> list[str]:
    """Return an entry's command line without the shell that starts it, if one does."""
    words = command_line(entry)
    if words[0] == "/bin/sh" and len(words) > 1:
        return words[1:]
    return words


def hooks_in(settings: object) -> Iterator[Hook]:
    for event, groups in jsonish.table(field(settings, "hooks")).items():
        for group_index, group in _objects(groups):
            for position, entry in _objects(group.get("hooks")):
                yield Hook(event, group_index, position, group, entry)


def _objects(items: object) -> list[tuple[int, Json]]:
    return [(index, item) for index, item in enumerate(jsonish.items(items)) if isinstance(item, dict)]


def wanted_hooks(root: Path | None = None) -> list[Hook]:
    """Return this release's hooks, as they read for the copy at *root*."""
    return list(hooks_in(_plugin_file("hooks/hooks.json", root)))


def wanted_server(root: Path | None = None) -> Json:
    manifest = _plugin_file(_MANIFEST, root)
    return {"type": "stdio", **manifest["mcpServers"][NAME]}


def wanted_prompts(folder: str) -> dict[str, bytes]:
    """Return the content of each file in one of PROMPT_FOLDERS, by name."""
    files = sorted((plugin.root() / folder).glob("*.md"))
    return {path.name: path.read_bytes() for path in files}


def _plugin_file(name: str, root: Path | None) -> Any:
    text = (plugin.root() / name).read_text("utf-8")
    escaped_root = json.dumps(str(root or plugin.root()))[1:-1]
    return json.loads(text.replace(_ROOT_VARIABLE, escaped_root))


def our_hooks(settings: object) -> list[Hook]:
    """Return the hooks that run any copy of belay, of any release.

    A copy that has been deleted has no manifest, and is known by the hook that answers its slash commands.
    """
    candidates = [hook for hook in hooks_in(settings) if hook.script.endswith(_ENTRY_SCRIPT)]
    roots = {hook.root for hook in candidates}
    our_roots = {root for root in roots if _manifest_name(root) == NAME}
    our_roots |= {hook.root for hook in candidates if _answers_slash_commands(hook)}
    return [hook for hook in candidates if hook.root in our_roots]


def _manifest_name(root: Path) -> object:
    if "\0" in str(root):
        return None
    return field(jsonish.read(root / _MANIFEST), "name")


def _answers_slash_commands(hook: Hook) -> bool:
    return hook.event == "UserPromptExpansion" and f"{NAME}-" in str(hook.group.get("matcher"))


def node_hooks(settings: object) -> list[Hook]:
    """Return the hooks of the Node belay."""
    pattern = rf'"[^"]+" "{_NODE_SCRIPT}" hook (stop|pre-tool-use|session-start)'
    return [hook for hook in hooks_in(settings) if re.fullmatch(pattern, hook.script)]


def is_our_server(server: object) -> bool:
    script, *arguments = script_and_arguments(server)
    return script.endswith(_LAUNCHER) and arguments == ["mcp"]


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
        words = [self.launcher, "statusline"]
        if self.then is not None:
            words += ["--then", self.then]
        return shlex.join(words)


def our_status_line(settings: object) -> StatusLine | None:
    """Return the status line of *settings* if it is exactly as belay writes one."""
    command = str(field(settings, "statusLine", "command"))
    try:
        launcher, _, *flags = shlex.split(command)
    except ValueError:
        return None
    line = StatusLine(launcher, flags[-1] if flags else None)
    if launcher.endswith(_LAUNCHER) and line.command() == command:
        return line
    return None


def is_tokenrooms(command: object) -> bool:
    return "tokenroom.mjs" in str(command)


def plugin_choice(settings: object) -> bool | None:
    """Return whether *settings* turn the plugin on or off, from any marketplace, or None if they do not say."""
    plugins = jsonish.table(field(settings, "enabledPlugins"))
    choices = [enabled for name, enabled in plugins.items() if name.startswith(f"{NAME}@")]
    return any(choices) if choices else None
