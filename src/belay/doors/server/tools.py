"""The MCP tools, from the table of operations. Whoever calls them is the agent, never the user."""

import json
import os

import jsonschema

from belay.base import config as config_file
from belay.base.errors import UsageError
from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.doors import bindings
from belay.engines.context import Watcher
from belay.model import parameters as kinds
from belay.model.caller import Caller
from belay.model.commands import Command
from belay.model.parameters import Parameter
from belay.operations.opening import open_context
from belay.store import hosts, sessions
from belay.store.connection import Store


def schema(command: Command) -> Json:
    """Return the tool's input schema. It does not offer what only the user may give."""
    offered = [parameter for parameter in _parameters(command) if not parameter.users_only]
    return _schema(offered)


def run(command: Command, arguments: Json, *, host_pid: int, from_claude: bool, watcher: Watcher) -> Json:
    given = {name: value for name, value in arguments.items() if value is not None}
    parameters = _parameters(command)
    if error := next(jsonschema.Draft202012Validator(_schema(parameters)).iter_errors(given), None):
        where = "/".join(map(str, error.path)) or "arguments"
        raise UsageError(f"{where}: {one_line(error.message, 200)}. Nothing was done.")
    texts = {each.flag: _texts(each, given[each.name_in_tools]) for each in parameters if each.name_in_tools in given}
    with open_context(config_file.load(), Caller("agent", None, ""), watcher) as context:
        caller = _caller(context.store, host_pid)
        if not from_claude:  # any other client has to say which session it means
            caller = caller._replace(session_id=given.get("session_id") or caller.session_id)
        return bindings.run(command, texts, context._replace(caller=caller)).json()


def _parameters(command: Command) -> list[Parameter]:
    return [parameter for parameter in command.every_parameter if parameter.tool_name is not None]


def _schema(parameters: list[Parameter]) -> Json:
    properties = {each.name_in_tools: each.kind.schema | {"description": each.help} for each in parameters}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _texts(parameter: Parameter, value: object) -> list[str]:
    """Spell a JSON value as it would be typed, so that every door reads it in the same way."""
    if parameter.kind is kinds.SWITCH:
        return [""] if value else []
    if isinstance(value, str):
        return [value]
    if isinstance(value, list) and parameter.kind is kinds.TEXTS:
        return value
    return [json.dumps(value).removesuffix(".0")]


def _caller(store: Store, host_pid: int) -> Caller:
    """The server outlives /clear, so the session in its environment is only the first that the host had."""
    session_id = hosts.session_of(store, host_pid) or os.environ.get("CLAUDE_CODE_SESSION_ID") or None
    cwd = sessions.get(store, session_id or "").cwd or os.environ.get("CLAUDE_PROJECT_DIR") or "."
    return Caller("agent", session_id, os.path.realpath(cwd))
