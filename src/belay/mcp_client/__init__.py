"""Call the user's MCP servers without async code. The SDK is slow to import, so only `connect` loads it."""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from belay.mcp_client.registry import Server, registered_server
from belay.mcp_client.replies import McpFailure, McpStartFailure, Reply

if TYPE_CHECKING:
    from belay.mcp_client.connection import Connection

__all__ = ["Connection", "McpFailure", "McpStartFailure", "Reply", "Server", "connect", "registered_server"]


def connect(
    server: Server,
    *,
    cwd: Path,
    timeout_s: float,
    env: Mapping[str, str] | None = None,
    tick: Callable[[], float] = lambda: 1,
) -> "AbstractContextManager[Connection]":
    """Start *server* and shake hands. It is ended when the `with` block is left, or if belay dies.

    *timeout_s* bounds the handshake and each call. The server's own variables go over *env*, by default belay's.
    *tick* is called while waiting: it returns the seconds until its next call, or raises to give up.
    """
    from belay.mcp_client.connection import open_connection

    full_env = {**(os.environ if env is None else env), **server.env}
    return open_connection(server._replace(env=full_env), cwd, timeout_s, tick)
