"""Call one tool of an MCP server that the user has registered with Claude Code."""

import re
from collections.abc import Mapping
from pathlib import Path

from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.checks.probe import MAX_OUTPUT_BYTES, TOO_MUCH_OUTPUT, CannotStart, Clock, Observation
from belay.mcp_client import McpFailure, McpStartFailure, Reply, connect, registered_server
from belay.model.check import Check


def observe(check: Check, cwd: Path, env: Mapping[str, str], clock: Clock) -> Observation:
    name = check.probe["connector"]
    try:
        server = registered_server(name, cwd)
    except BelayError as error:
        raise CannotStart(str(error)) from None
    if server is None:
        raise CannotStart(f"Claude Code has no approved stdio MCP server named {one_line(name, 60)} for this folder")
    try:
        with connect(server, cwd=cwd, timeout_s=check.timeout_s, env=env, tick=clock.tick) as connection:
            reply = connection.call(check.probe["tool"], check.probe.get("args", {}))
    except McpStartFailure as error:
        raise CannotStart(str(error)) from None
    except McpFailure as error:
        return Observation(None, {}, str(error))
    text = _text_for(check, reply)
    if len(text) > MAX_OUTPUT_BYTES:
        return Observation(None, {}, TOO_MUCH_OUTPUT)
    return Observation(text, {}, "the tool reported an error" if reply.is_error else None)


def _text_for(check: Check, reply: Reply) -> str:
    """A path into the output, such as `output.errors`, is meant for the structured content if the text is prose."""
    looks_inside = re.search(r"output\s*[.\[]", check.path)
    is_data = reply.text.lstrip().startswith(("{", "["))
    return reply.structured if reply.structured and looks_inside and not is_data else reply.text
