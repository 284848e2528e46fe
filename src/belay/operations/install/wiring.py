"""What Claude Code is set up to run in a folder. Read-only, quick, and blind to files that do not parse."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from belay.base import jsonish, paths
from belay.operations.install import entries, plugin
from belay.operations.install.entries import field

_PARSE_WHOLE_BELOW = 1 << 20


class Wiring(NamedTuple):
    settings: dict[Path, Any]  # the user's, the project's and the local ones, weakest first
    servers: dict[str, Any]

    def setting(self, key: str) -> Any:
        """Return the value that wins."""
        values = (field(settings, key) for settings in reversed(self.settings.values()))
        return next((value for value in values if value is not None), None)

    def hooks(self) -> list[entries.Hook]:
        return [hook for settings in self.settings.values() for hook in entries.hooks_in(settings)]

    def plugin_enabled(self) -> bool:
        choices = [choice for choice in map(entries.plugin_choice, self.settings.values()) if choice is not None]
        return choices[-1] if choices else plugin.is_plugin() and "CLAUDE_PLUGIN_ROOT" in os.environ

    def tokenroom_installed(self) -> bool:
        commands = [field(self.setting("statusLine"), "command"), *(hook.entry.get("command") for hook in self.hooks())]
        return any("tokenroom.mjs" in str(command) for command in commands)

    def keyoku_version(self) -> str | None:
        """Read the version from the package that the registered server runs, without starting it."""
        server = self.servers.get("keyoku")
        words = [field(server, "command"), *jsonish.items(field(server, "args"))]
        scripts = [Path(os.path.realpath(word)) for word in map(str, words) if word[:1] == "/" and word.isprintable()]
        folders = [folder for script in scripts for folder in script.parents[:3]]
        if fallback := os.environ.get("KEYOKU_INSTALL"):
            folders.append(Path(fallback))
        packages = (jsonish.read(folder / "package.json") for folder in folders)
        return next((str(p["version"]) for p in packages if field(p, "name") == "keyoku" and "version" in p), None)


def read(cwd: Path) -> Wiring:
    files = [paths.claude_dir() / "settings.json", cwd / ".claude/settings.json", cwd / ".claude/settings.local.json"]
    return Wiring({path: jsonish.read(path) for path in files}, _servers(cwd))


def stack(cwd: Path) -> dict[str, Any]:
    """Return the `stack` object of `belay status`. This never raises."""
    wiring = read(cwd)
    by_plugin = wiring.plugin_enabled()
    hooks = entries.wanted_hooks() if by_plugin else filter(entries.is_our_hook, wiring.hooks())
    events = set() if wiring.setting("disableAllHooks") is True else {hook.event for hook in hooks}
    version = wiring.keyoku_version()
    return {
        "tokenroom": {"present": os.path.isdir(paths.tokenroom_dir()), "installed": wiring.tokenroom_installed()},
        "keyoku": {"registered": "keyoku" in wiring.servers, "version": version, "inRange": keyoku_in_range(version)},
        "belay": {
            "stop": "Stop" in events,
            "preToolUse": "PreToolUse" in events,
            "sessionStart": "SessionStart" in events,
            "mcpRegistered": by_plugin or entries.is_our_server(wiring.servers.get(entries.NAME)),
        },
    }


def keyoku_in_range(version: str | None) -> bool:
    minor = re.match(r"2\.(\d{1,9})\b", version or "")
    return minor is not None and int(minor[1]) >= 7


def _servers(cwd: Path) -> dict[str, Any]:
    """Return the user's MCP servers, overlaid with those of each project from the root down to *cwd*."""
    folders = [str(folder) for folder in reversed([cwd, *cwd.parents])]
    try:
        state = _read_state(paths.claude_json().read_bytes(), folders)
    except (OSError, ValueError, RecursionError):
        return {}
    scopes = [field(state, "mcpServers"), *(field(state, "projects", folder, "mcpServers") for folder in folders)]
    return {name: server for scope in scopes if isinstance(scope, dict) for name, server in scope.items()}


def _read_state(data: bytes, folders: list[str]) -> Any:
    """Parse .claude.json, or from a large one just the servers and the projects named by *folders*.

    Claude Code indents the file by two spaces, and a JSON string holds no raw newline, so indentation gives depth.
    """
    if len(data) < _PARSE_WHOLE_BELOW or not data.startswith(b'{\n  "'):
        return json.loads(data)

    def object_at(key_start: int, indent: bytes) -> Any:
        start = data.index(b'": ', key_start) + 3
        if not data.startswith(b"{\n", start):
            return json.JSONDecoder().raw_decode(data[start : data.find(b"\n", start)].decode())[0]
        return json.loads(data[start : data.index(b"\n" + indent + b"}", start)] + b"}")

    keys = {json.dumps(folder, ensure_ascii=False).encode(errors="replace"): folder for folder in folders}
    projects = re.finditer(rb"\n    (" + b"|".join(map(re.escape, keys)) + rb"): ", data)
    servers = data.rfind(b'\n  "mcpServers": ')
    return {
        "mcpServers": object_at(servers, b"  ") if servers >= 0 else None,
        "projects": {keys[match[1]]: object_at(match.start(), b"    ") for match in projects},
    }
