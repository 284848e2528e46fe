"""Serve the tools over stdio, on the official SDK."""

import json
import threading
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from belay import __version__
from belay.doors.server import tools
from belay.doors.server.progress import Progress
from belay.engines.context import Watcher
from belay.model.commands import BY_TOOL, Command
from belay.views.released.failures import failure


def serve(host_pid: int) -> None:
    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(name, tool) for name, tool in BY_TOOL.items()])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := BY_TOOL.get(params.name)) is None:
            raise MCPError(types.INVALID_PARAMS, f"belay has no tool named {params.name!r}")
        over, from_claude = threading.Event(), "claudecode/toolUseId" in (params.meta or {})
        progress = Progress()

        def run() -> dict[str, Any]:
            try:
                return tools.run(
                    tool,
                    params.arguments or {},
                    host_pid=host_pid,
                    from_claude=from_claude,
                    watcher=Watcher(over.is_set, progress.note),
                )
            except Exception as error:
                return failure(error)

        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(progress.send, context.session.report_progress)
                reply = await anyio.to_thread.run_sync(run, abandon_on_cancel=True)
                tasks.cancel_scope.cancel()
        finally:
            over.set()  # if the call was cancelled, this kills its checks
        content = types.TextContent(type="text", text=json.dumps(reply))
        return types.CallToolResult(content=[content], is_error=reply.get("ok") is False)

    async def main() -> None:
        server = Server("belay", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(main)


def _listed(name: str, tool: Command) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=True) if tool.read_only else None
    return types.Tool(
        name=name, description=tool.tool_help or tool.help, input_schema=tools.schema(tool), annotations=hints
    )
