"""One running MCP server, behind the official SDK's client."""

import asyncio
import json
import logging
import shutil
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO, TypeVar, cast

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import ClientSession, MCPError, StdioServerParameters, stdio_client, types
from mcp.shared.exceptions import ConnectionClosedError

from belay import __version__
from belay.base.stopwatch import Stopwatch
from belay.base.text import duration, one_line
from belay.base.watchdog import Watchdog
from belay.mcp_client.registry import Server
from belay.mcp_client.replies import McpFailure, McpStartFailure, Reply

T = TypeVar("T")

# The SDK starts the server, and stderr is the one pipe that it lets us hand over: the watchdog's goes there.
_LAUNCH = 'echo $$ >&2 && exec "$@" 2>/dev/null'
_POLL_S = 0.2
_GRACE_S = 0.5  # for the server to exit by itself once its stdin closes

# Without a handler, the SDK prints a traceback for each stray line on a server's stdout.
logging.getLogger("mcp.client").addHandler(logging.NullHandler())
logging.getLogger("client").addHandler(logging.NullHandler())


@contextmanager
def open_connection(server: Server, cwd: Path, timeout_s: float, tick: Callable[[], float]) -> Iterator["Connection"]:
    _refuse_missing(server, cwd)
    with start_blocking_portal() as portal:
        watchdog = Watchdog()
        try:
            words = ["-c", _LAUNCH, "sh", server.command, *server.args]
            parameters = StdioServerParameters(command="/bin/sh", args=words, env=server.env | watchdog.env, cwd=cwd)
            connection = Connection(portal, parameters, cast(TextIO, watchdog.pipe), timeout_s, tick)
            try:
                connection.wait_for(connection.opened)
                yield connection
            finally:
                connection.leave.set_result(None)
            wait([connection.held], _GRACE_S)
        finally:
            watchdog.kill()


def _refuse_missing(server: Server, cwd: Path) -> None:
    if not cwd.is_dir():
        raise McpStartFailure(f"cannot start the MCP server: there is no folder {cwd}")
    if not shutil.which(cwd / server.command if "/" in server.command else server.command, path=server.env.get("PATH")):
        raise McpStartFailure(f"cannot start the MCP server: {one_line(server.command)} is not found or not executable")


class Connection:
    """One running server. The SDK's session lives on the portal's thread, and the caller waits on its own."""

    def __init__(
        self,
        portal: BlockingPortal,
        parameters: StdioServerParameters,
        stderr: TextIO,
        timeout_s: float,
        tick: Callable[[], float],
    ) -> None:
        self._portal, self._timeout_s, self._tick = portal, timeout_s, tick
        self.opened: Future[ClientSession] = Future()
        self.leave: Future[None] = Future()
        self.held = portal.start_task_soon(self._hold, parameters, stderr)

    def call(self, tool: str, args: Mapping[str, Any]) -> Reply:
        """Call a tool. Its text parts are joined by newlines; with none, the text is its structured content."""
        result = self.wait_for(self._portal.start_task_soon(self.opened.result().call_tool, tool, dict(args)))
        text = "\n".join(part.text for part in result.content if part.type == "text")
        structured = None if result.structured_content is None else json.dumps(result.structured_content)
        return Reply(text or structured or "", result.is_error, structured)

    def tools(self) -> list[str]:
        return self.wait_for(self._portal.start_task_soon(self._list_tools))

    def wait_for(self, answer: Future[T]) -> T:
        stopwatch = Stopwatch()
        awaited: list[Future[Any]] = [answer, self.held]
        try:
            while not wait(awaited, min(self._tick(), _POLL_S), FIRST_COMPLETED).done:
                if stopwatch.elapsed_s() >= self._timeout_s:
                    self._tick()
                    raise McpFailure(f"the MCP server did not answer within {duration(self._timeout_s)}")
            if error := (answer if answer.done() else self.held).exception():
                raise McpFailure(_described(error))
            return answer.result()
        finally:
            if answer is not self.opened:
                answer.cancel()

    async def _hold(self, parameters: StdioServerParameters, stderr: TextIO) -> None:
        me = types.Implementation(name="belay", version=__version__)
        async with (
            stdio_client(parameters, stderr) as streams,
            ClientSession(*streams, client_info=me, validate_tool_results=False) as session,
        ):
            # The older handshake goes first: an old server may ignore the newer one, or exit on it.
            try:
                await session.initialize()
            except MCPError as error:
                if error.code not in (types.UNSUPPORTED_PROTOCOL_VERSION, types.METHOD_NOT_FOUND):
                    raise
                await session.discover()
            self.opened.set_result(session)
            await asyncio.shield(asyncio.wrap_future(self.leave))

    async def _list_tools(self) -> list[str]:
        pages = [await self.opened.result().list_tools()]
        while cursor := pages[-1].next_cursor:
            pages.append(await self.opened.result().list_tools(params=types.PaginatedRequestParams(cursor=cursor)))
        return [tool.name for page in pages for tool in page.tools]


def _described(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ConnectionClosedError):
        return "the MCP server exited before it answered"
    return f"the MCP server failed: {one_line(str(error), 1000)}"
