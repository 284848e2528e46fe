"""What Claude Code is set up to run in a folder. Read-only, quick, and blind to files that do not parse."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from belay.base import jsonish, paths
from belay.base.jsonish import Json
from belay.model.replies.stack import Stack
from belay.operations.install import entries, plugin
from belay.operations.install.entries import Hook, field

_PARSE_WHOLE_BELOW = 1 << 20


class Settings(NamedTuple):
    """The content of the user's, the project's and the local settings files, weakest first."""

    files: dict[Path, Any]

    def value(self, key: str) -> Any:
        """Return the value of *key* that wins, or None."""
        for settings in reversed(self.files.values()):
            if (value := field(settings, key)) is not None:
                return value
        return None

    def our_hooks(self) -> list[Hook]:
        """Return belay's hooks in these files, which is where its installer puts them."""
        return [hook for settings in self.files.values() for hook in entries.our_hooks(settings)]

    def active_hooks(self) -> list[Hook]:
        """Return the hooks through which Claude Code reaches belay, from the plugin or from these files."""
        if self.value("disableAllHooks") is True:
            return []
        if self.plugin_enabled():
            return entries.wanted_hooks()
        return self.our_hooks()

    def plugin_enabled(self) -> bool:
        for settings in reversed(self.files.values()):
            if (choice := entries.plugin_choice(settings)) is not None:
                return choice
        return _started_by_the_plugin()

    def tokenroom_installed(self) -> bool:
        commands = [hook.script for settings in self.files.values() for hook in entries.hooks_in(settings)]
        commands.append(str(field(self.value("statusLine"), "command")))
        return any(map(entries.is_tokenrooms, commands))


def read_settings(cwd: Path) -> Settings:
    files = [paths.claude_dir() / "settings.json", cwd / ".claude/settings.json", cwd / ".claude/settings.local.json"]
    return Settings({path: jsonish.read(path) for path in files})


def has_hook(verb: str, cwd: Path, *, event: str | None = None) -> bool:
    """Tell whether a session in *cwd* has the hook that runs `hooks/entry VERB`, on *event* if one is given.

    The plugin always has this release's hooks. The installer's are those of the release that last ran it.
    """
    hooks = entries.wanted_hooks() if _started_by_the_plugin() else read_settings(cwd).active_hooks()
    return any(hook.verb == verb and event in (None, hook.event) for hook in hooks)


def _started_by_the_plugin() -> bool:
    return "CLAUDE_PLUGIN_ROOT" in os.environ and plugin.is_plugin()


def stack(cwd: Path) -> Stack:
    """Return what a session in *cwd* would run. This never raises."""
    settings = read_settings(cwd)
    servers = read_servers(cwd)
    version = keyoku_version(servers)
    return Stack(
        hook_events=frozenset(hook.event for hook in settings.active_hooks()),
        server_registered=settings.plugin_enabled() or entries.is_our_server(servers.get(entries.NAME)),
        tokenroom_present=os.path.isdir(paths.tokenroom_dir()),
        tokenroom_installed=settings.tokenroom_installed(),
        keyoku_registered="keyoku" in servers,
        keyoku_version=version,
        keyoku_in_range=keyoku_in_range(version),
    )


def keyoku_version(servers: Json) -> str | None:
    """Read the version from the package that keyoku's registered server runs, without starting it."""
    folders: list[Path] = []
    for word in entries.command_line(servers.get("keyoku")):
        if word.startswith("/") and word.isprintable():
            folders += Path(os.path.realpath(word)).parents[:3]
    if fallback := os.environ.get("KEYOKU_INSTALL"):
        folders.append(Path(fallback))
    for folder in folders:
        package = jsonish.table(jsonish.read(folder / "package.json"))
        if package.get("name") == "keyoku" and "version" in package:
            return str(package["version"])
    return None


def keyoku_in_range(version: str | None) -> bool:
    minor = re.match(r"2\.(\d{1,9})\b", version or "")
    return minor is not None and int(minor[1]) >= 7


def read_servers(cwd: Path) -> Json:
    """Return the user's MCP servers, overlaid with those of each project from the root down to *cwd*."""
    folders = [str(folder) for folder in reversed([cwd, *cwd.parents])]
    try:
        state = _parse_state(paths.claude_json().read_bytes(), folders)
    except (OSError, ValueError, RecursionError):
        return {}
    servers = jsonish.table(field(state, "mcpServers"))
    for folder in folders:
        servers |= jsonish.table(field(state, "projects", folder, "mcpServers"))
    return servers


def _parse_state(data: bytes, folders: list[str]) -> Any:
    """Parse .claude.json, or from a large one just the servers and the projects named by *folders*.

    Claude Code indents the file by two spaces, and a JSON string holds no raw newline, so indentation gives depth.
    """
    if len(data) < _PARSE_WHOLE_BELOW or not data.startswith(b'{\n  "'):
        return json.loads(data)
    state: Json = {"projects": {}}
    servers_at = data.rfind(b'\n  "mcpServers": ')
    if servers_at >= 0:
        state["mcpServers"] = _member_value(data, servers_at, indent=b"  ")
    keys = {json.dumps(folder, ensure_ascii=False).encode(errors="replace"): folder for folder in folders}
    any_key = b"|".join(map(re.escape, keys))
    for project in re.finditer(rb"\n    (" + any_key + rb"): ", data):
        state["projects"][keys[project[1]]] = _member_value(data, project.start(), indent=b"    ")
    return state


def _member_value(data: bytes, key_start: int, *, indent: bytes) -> Any:
    """Parse the value of the member that starts at *key_start*, on a line indented by *indent*."""
    start = data.index(b'": ', key_start) + 3
    if data.startswith(b"{\n", start):
        end = data.index(b"\n" + indent + b"}", start)
        return json.loads(data[start:end] + b"}")
    rest_of_line = data[start : data.find(b"\n", start)]
    return json.JSONDecoder().raw_decode(rest_of_line.decode())[0]
