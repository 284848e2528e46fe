"""What a call to an MCP server comes to."""

from typing import NamedTuple

from belay.base.errors import BelayError


class Reply(NamedTuple):
    text: str
    is_error: bool
    structured: str | None = None  # the structured content, as JSON


class McpFailure(BelayError):
    """The server did not start, did not answer in time, exited, or answered with a JSON-RPC error."""


class McpStartFailure(McpFailure):
    """The server's program or folder is not there."""
