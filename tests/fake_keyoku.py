"""A stand-in for keyoku's MCP server, as strict as its documented schema.

SCHEMA_ERRORS picks the shape of a schema error (text or rpc). FAIL and HANG name a tool that refuses or never answers.
"""

import json
import os
import re
import sys
import time
from pathlib import Path

HOME = Path(os.environ["KEYOKU_HOME"])
REQUIRED = {"command": ["run"], "http": ["url"], "mcp": ["connector", "tool"]}


class Refusal(Exception):
    pass


class SchemaError(Exception):
    pass


def goals():
    path = HOME / "goals.json"
    return json.loads(path.read_text()) if path.exists() else []


def save(goal):
    (HOME / "goals.json").write_text(json.dumps([*(row for row in goals() if row["id"] != goal["id"]), goal]))
    summary = {key: goal[key] for key in ("id", "slug", "objective", "status", "autonomy", "lastAssessedAt")}
    iterations = f"{goal['usedIterations']}/{goal['maxIterations']}"
    return {"goal": summary | {"criteria": len(goal["criteria"]), "iterations": iterations}}


def find(name):
    for goal in goals():
        if name in (goal["id"], goal["slug"]):
            return goal
    raise Refusal(f"no goal {name}")


def goal_create(objective, criteria, constraints=(), autonomy="suggest", maxIterations=10):
    if not (isinstance(maxIterations, int) and 1 <= maxIterations <= 1000):
        raise SchemaError("Number must be at most 1000 at maxIterations")
    for index, criterion in enumerate(criteria):
        probe = criterion["probe"]
        for field in REQUIRED[probe["kind"]]:
            if not probe.get(field):
                raise SchemaError(f"Required at criteria[{index}].probe.{field}")
        if not 1 <= probe.get("timeoutMs", 1) <= 300_000:
            raise SchemaError(f"Too big at criteria[{index}].probe.timeoutMs")
    goal = {
        "id": f"goal_{os.urandom(8).hex()}",
        "slug": "-".join(re.findall("[a-z0-9]+", objective.lower())[:6]) or "goal",
        "objective": objective,
        "criteria": [criterion | {"id": f"c{number}"} for number, criterion in enumerate(criteria, 1)],
        "constraints": list(constraints),
        "autonomy": autonomy,
        "maxIterations": maxIterations,
        "usedIterations": 0,
        "status": "active",
        "convergedAt": None,
        "lastAssessedAt": None,
    }
    return save(goal)


def goal_update(goal, **changes):
    return save(find(goal) | changes)


def goal_focus(goal, **scope):
    found = find(goal)
    if found["status"] != "active":
        raise Refusal("only an active goal can be focused")
    focus = {"goalId": found["id"], "goalSlug": found["slug"], **scope}
    (HOME / "focus.json").write_text(json.dumps(focus))
    return {"focused": focus}


def goal_unfocus():
    path = HOME / "focus.json"
    cleared = json.loads(path.read_text())["goalSlug"] if path.exists() else None
    path.unlink(missing_ok=True)
    return {"cleared": cleared}


def call(name, arguments):
    def text(content, **more):
        return {"result": {"content": [{"type": "text", "text": content}], **more}}

    with (HOME / "calls.log").open("a") as log:
        print(name, file=log)
    if name == os.environ.get("HANG"):
        time.sleep(60)
    try:
        if name == os.environ.get("FAIL"):
            raise Refusal("the store is busy")
        return text(json.dumps(globals()[name](**arguments)))
    except Refusal as error:
        return text(json.dumps({"error": str(error)}), isError=True)
    except SchemaError as error:
        message = f"MCP error -32602: Invalid arguments for tool {name}: {error}"
        as_rpc = os.environ.get("SCHEMA_ERRORS") == "rpc"
        return {"error": {"code": -32602, "message": message}} if as_rpc else text(message, isError=True)


def answer(method, params):
    if method == "initialize":
        server = {"name": "keyoku", "version": "2.18.0"}
        return {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": server}}
    if method == "tools/list":
        names = [name for name in globals() if name.startswith("goal_")]
        return {"result": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names]}}
    if method == "tools/call":
        return call(params["name"], params.get("arguments") or {})
    return {"error": {"code": -32601, "message": "Method not found"}}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            reply = answer(request["method"], request.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
