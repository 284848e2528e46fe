"""An MCP server that knows only the `initialize` handshake, and exits on any method that it has not heard of."""

import json
import os
import sys
import time


def text(*parts, **more):
    return {"result": {"content": [{"type": "text", "text": part} for part in parts], **more}}


def call(name, arguments):
    match name:
        case "echo":
            return text(json.dumps(arguments))
        case "env":
            return text(os.environ["FROM_CONFIG"], os.getcwd())
        case "lint":
            return text(*arguments["say"], structuredContent={"errors": 2})
        case "refuse":
            return text("no such goal", isError=True)
        case "hang":
            open("hanging", "w").close()
            time.sleep(600)
        case "die":
            sys.exit(3)
    return {"error": {"code": -32602, "message": f"Tool {name} not found"}}


def answer(method, params):
    match method:
        case "initialize":
            about = {"name": "old", "version": "1"}
            return {"result": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": about}}
        case "tools/list":
            name, more = ("refuse", {}) if params.get("cursor") else ("echo", {"nextCursor": "2"})
            return {"result": {"tools": [{"name": name, "inputSchema": {"type": "object"}}], **more}}
        case "tools/call":
            return call(params["name"], params.get("arguments"))
    sys.exit(1)


with open("pids", "a") as pids:
    print(os.getpid(), file=pids)
print("a banner that is not JSON", flush=True)
print("a secret on stderr", file=sys.stderr, flush=True)
for request in map(json.loads, sys.stdin):
    if "id" in request:
        reply = answer(request["method"], request.get("params") or {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
