"""Find the stdio MCP servers that the user has registered with Claude Code."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from belay.base import jsonish, paths
from belay.base.errors import BelayError
from belay.base.jsonish import Json

_PROJECT_SETTINGS = ("settings.local.json", "settings.json")
_APPROVE_ALL = "enableAllProjectMcpServers"


class Server(NamedTuple):
    command: str
    args: list[str]
    env: dict[str, str]


def registered_server(name: str, cwd: Path) -> Server | None:
    """The stdio server that Claude Code would start as *name* in *cwd*: local scope, then project, then user.

    Raises BelayError if .claude.json is there but cannot be read.
    """
    try:
        config = json.loads(paths.claude_json().read_bytes())
    except FileNotFoundError:
        config = {}
    except (OSError, ValueError) as error:
        raise BelayError(f"cannot read {paths.claude_json()}: {error}. Repair it, then try again.") from None
    folders = [cwd.resolve(), *cwd.resolve().parents]
    projects = [_part(_part(config, "projects"), str(folder)) for folder in folders]
    if _lists(projects, "disabledMcpServers", name):
        return None
    entry = _entry(name, *projects) or _approved_entry(name, folders, projects) or _entry(name, config)
    command, args = entry.get("command"), entry.get("args") or []
    if entry.get("type", "stdio") != "stdio" or not isinstance(command, str) or not isinstance(args, list):
        return None
    env = {key: _expanded(value) for key, value in _part(entry, "env").items()}
    return Server(_expanded(command), [_expanded(arg) for arg in args], env)


def _approved_entry(name: str, folders: list[Path], projects: list[Json]) -> Json:
    """A repository writes its own .mcp.json and settings, so those approve nothing until the user trusts it."""
    for depth, folder in enumerate(folders):
        if entry := _entry(name, _optional(folder / ".mcp.json")):
            files = [at / ".claude" / file for at in folders[: depth + 1] for file in _PROJECT_SETTINGS]
            user = [_optional(paths.claude_dir() / "settings.json")]
            everyone = [*map(_optional, files), *projects[: depth + 1], *user]
            approvers = everyone if any(project.get("hasTrustDialogAccepted") for project in projects) else user
            blanket = next((s[_APPROVE_ALL] for s in approvers if _APPROVE_ALL in s), False)
            approved = blanket is True or _lists(approvers, "enabledMcpjsonServers", name)
            return entry if approved and not _lists(everyone, "disabledMcpjsonServers", name) else {}
    return {}


def _optional(path: Path) -> Json:
    """Read a file that Claude Code ignores when it is broken."""
    return jsonish.table(jsonish.read(path))


def _part(fields: object, key: str) -> Json:
    return jsonish.table(jsonish.table(fields).get(key))


def _entry(name: str, *scopes: object) -> Json:
    return next(filter(None, (_part(_part(scope, "mcpServers"), name) for scope in scopes)), {})


def _lists(sources: list[Json], key: str, name: str) -> bool:
    return any(name in jsonish.items(source.get(key)) for source in sources)


def _expanded(text: object) -> str:
    """Fill in ${NAME} and ${NAME:-default}. An unset name with no default stays as it is written."""
    return re.sub(
        r"\$\{(\w+)(?::-([^}]*))?\}", lambda m: os.environ.get(m[1], m[0] if m[2] is None else m[2]), str(text)
    )
