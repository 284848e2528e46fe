"""The MCP tools. Whoever calls them is the agent, never the user."""

import os
from collections.abc import Callable
from typing import NamedTuple

import jsonschema

from belay.base import config as config_file
from belay.base.config import Config
from belay.base.errors import UsageError
from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.loop import control
from belay.loop.arm import arm
from belay.loop.assess import assess
from belay.loop.listing import list_loops
from belay.loop.measure import Watcher
from belay.loop.request import ArmRequest
from belay.loop.status import status
from belay.model.loop import Caller
from belay.operations.proposals.scan import propose
from belay.store import hosts, sessions
from belay.store.database import Store, open_store


class Call(NamedTuple):
    store: Store
    config: Config
    caller: Caller
    arguments: Json
    watcher: Watcher


class Tool(NamedTuple):
    description: str
    run: Callable[[Call], Json]
    properties: Json
    required: tuple[str, ...] = ()
    read_only: bool = False

    def schema(self) -> Json:
        required = {"required": list(self.required)} if self.required else {}
        return {"type": "object", "properties": self.properties, "additionalProperties": False} | required


def _status(call: Call) -> Json:
    caller, given = call.caller, call.arguments
    cwd = os.path.realpath(os.path.join(caller.cwd, given.get("cwd", "").replace("\0", "")))
    if "cwd" in given or "session_id" in given:
        caller = Caller("agent", given.get("session_id", caller.session_id), cwd)
    return status(call.store, call.config, caller)


def _create(call: Call) -> Json:
    fields = dict(call.arguments)
    iterations = fields.pop("maxIterations", None)
    request = ArmRequest(**fields, max_iterations=iterations and int(iterations))
    return arm(call.store, call.config, call.caller, request, call.watcher)


_TEXT = {"type": "string"}
_GOAL = {"goal": _TEXT | {"description": "The loop's slug or id"}}
_OFFSET = {"offset": {"type": "integer", "minimum": 0, "maximum": 10**9, "description": "next_offset of the last page"}}

TOOLS = {
    "belay_status": Tool(
        "This session's loop: unmet checks, holds, budget, and whether a stop would be held. Runs nothing.",
        _status,
        {"session_id": _TEXT, "cwd": _TEXT},
        read_only=True,
    ),
    "belay_loop_create": Tool(
        "Arm a loop: this session is sent back to work until every check passes. Give an objective and criteria, "
        "or the goal of an earlier loop. The session is filled in.",
        _create,
        {
            **_GOAL,
            "objective": _TEXT,
            "criteria": {
                "type": "array",
                "items": {"type": "object"},
                "description": 'Each like {"description":"tests pass","probe":{"kind":"command","run":"pytest -q"},'
                '"assert":{"path":"exitCode","op":"eq","value":0}}. Other probes: http (url), mcp (connector, tool).',
            },
            "constraints": {"type": "array", "items": _TEXT},
            "maxIterations": {"type": "number", "minimum": 1, "maximum": 10**9, "description": "The most holds"},
            "confirm_autonomous": {"type": "boolean", "description": "Make a keyoku goal autonomous"},
            "scope": _TEXT | {"enum": ["session", "global"], "description": "global holds every session under cwd"},
            "session_id": _TEXT,
            "cwd": _TEXT,
            "proposal_id": _TEXT,
        },
    ),
    "belay_assess": Tool(
        "Run a loop's checks now and return their output. Spends no hold and ends nothing.",
        lambda call: assess(call.store, call.config, call.caller, call.arguments.get("goal"), call.watcher),
        _GOAL,
    ),
    "belay_loop_list": Tool(
        "The loops on this machine.",
        lambda call: list_loops(call.store, call.config, offset=int(call.arguments.get("offset", 0))),
        _OFFSET,
        read_only=True,
    ),
    "belay_loop_pause": Tool(
        "Stop being held, when only the user can unblock the work. The user sees the note. The gate stays on.",
        lambda call: control.pause(
            call.store, call.config, call.caller, call.arguments["goal"], call.arguments.get("note")
        ),
        _GOAL | {"note": _TEXT},
        required=("goal",),
    ),
    "belay_loop_resume": Tool(
        "Resume a paused loop.",
        lambda call: control.resume(call.store, call.config, call.caller, call.arguments["goal"]),
        _GOAL,
        required=("goal",),
    ),
    "belay_loop_disarm": Tool(
        "End a loop and turn its gate off. Needs the user's approval.",
        lambda call: control.disarm(call.store, call.config, call.caller, call.arguments["goal"]),
        _GOAL,
        required=("goal",),
    ),
    "belay_propose": Tool(
        "Work that could use a loop, with evidence and ready arguments. Arms nothing.",
        lambda call: propose(
            call.store,
            call.config,
            call.caller,
            dismiss=call.arguments.get("dismiss"),
            offset=int(call.arguments.get("offset", 0)),
        ),
        {"dismiss": _TEXT | {"description": "A proposal's id"}} | _OFFSET,
    ),
}


def run(tool: Tool, arguments: Json, *, host_pid: int, from_claude: bool, watcher: Watcher) -> Json:
    given = {name: value for name, value in arguments.items() if value is not None}
    if error := next(jsonschema.Draft202012Validator(tool.schema()).iter_errors(given), None):
        where = "/".join(map(str, error.path)) or "arguments"
        raise UsageError(f"{where}: {one_line(error.message, 200)}. Nothing was done.")
    with open_store() as store:
        caller = _caller(store, host_pid)
        if not from_claude:  # any other client has to say which session it means
            caller = caller._replace(session_id=given.get("session_id") or caller.session_id)
        return tool.run(Call(store, config_file.load(), caller, given, watcher))


def _caller(store: Store, host_pid: int) -> Caller:
    """The server outlives /clear, so the session in its environment is only the first that the host had."""
    session_id = hosts.session_of(store, host_pid) or os.environ.get("CLAUDE_CODE_SESSION_ID") or None
    cwd = sessions.get(store, session_id or "").cwd or os.environ.get("CLAUDE_PROJECT_DIR") or "."
    return Caller("agent", session_id, os.path.realpath(cwd))
