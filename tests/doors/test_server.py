import json

import pytest

from server import exits_0
from world import OTHER_SESSION, SAMPLES, SESSION, is_running, wait_for


def test_it_offers_its_tools_and_each_defaults_to_the_callers_loop(server):
    tools = {tool["name"]: tool["inputSchema"] for tool in server.request("tools/list")["result"]["tools"]}
    loop_tools = {f"belay_loop_{verb}" for verb in ("create", "list", "pause", "resume", "disarm")}
    assert set(tools) >= {"belay_status", "belay_assess", "belay_propose", *loop_tools}
    assert not any("required" in schema for schema in tools.values())


def test_an_unknown_tool_is_a_protocol_error(server):
    assert server.request("tools/call", name="nope", arguments={})["error"]["code"] == -32602


@pytest.mark.parametrize(
    ("arguments", "named"),
    [({"criteria": "pytest"}, "criteria"), ({"checks": []}, "checks"), ({"scope": "all"}, "scope")],
)
def test_a_bad_argument_is_refused_by_name(server, arguments, named):
    assert named in server.call("belay_loop_create", objective="x", **arguments)["error"]


def test_nobody_passes_a_session_id_and_it_is_still_right_after_clear(world, server):
    def armed_for():
        return server.call("belay_loop_create", objective="x", criteria=[exits_0("false")])["status"]["loop"][
            "session_id"
        ]

    assert armed_for() == SESSION
    world.hook("session-end", reason="clear")
    world.hook("session-start", OTHER_SESSION, source="clear")
    assert armed_for() == OTHER_SESSION


def test_max_iterations_is_the_number_of_holds(server):
    reply = server.call("belay_loop_create", objective="x", criteria=[exits_0("false")], maxIterations=3)
    assert reply["status"]["counters"]["max"] == 3


def test_cancelling_a_call_kills_its_check(world, server):
    arguments = {"objective": "x", "criteria": [exits_0("echo $$ > pid; sleep 60")]}
    server.send(id="slow", method="tools/call", params={"name": "belay_loop_create", "arguments": arguments})
    pid = world.project / "pid"
    check = int(wait_for(lambda: pid.exists() and pid.read_text()))
    server.send(method="notifications/cancelled", params={"requestId": "slow"})
    wait_for(lambda: not is_running(check))
    assert world.status()["goal"] is None


def test_it_leaves_when_the_host_does(server):
    server.process.stdin.close()
    server.process.stdin = None
    assert server.process.wait(30) == 0
    assert list(server.socket.parent.iterdir()) == []


def test_replies_have_every_field_of_the_node_belays(world, server):
    def missing(theirs, ours, path):
        if not isinstance(theirs, dict):
            return []
        absent = [f"{path}.{key}" for key in theirs if key not in ours]
        return absent + [
            gap for key in theirs if key in ours for gap in missing(theirs[key], ours[key], f"{path}.{key}")
        ]

    calls = json.loads((SAMPLES / "node-belay/mcp-calls.json").read_text())
    theirs = {call["tool"]: call["payload"] for call in calls if call["payload"].get("ok", True)}
    ours = {"belay_loop_create": server.call("belay_loop_create", objective="x", criteria=[exits_0("false")])}
    ours |= {tool: server.call(tool) for tool in ("belay_status", "belay_loop_list")}
    ours |= {
        f"belay_loop_{verb}": server.call(f"belay_loop_{verb}", goal="x") for verb in ("pause", "resume", "disarm")
    }
    gaps = [gap for tool in ours for gap in missing(theirs[tool], ours[tool], tool)]
    gaps += missing(theirs["belay_loop_list"]["loops"][0], ours["belay_loop_list"]["loops"][0], "loops")
    assert gaps == []
