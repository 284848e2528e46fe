import sys
from pathlib import Path

import pytest

from belay.base.errors import BelayError
from belay.checks.runner import Cancelled
from belay.mcp_client import McpFailure, Reply, Server, connect, registered_server

OLD = Server(sys.executable, ["-IS", str(Path(__file__).with_name("old_mcp_server.py"))], {"FROM_CONFIG": "yes"})
ON_THE_SDK = """
from mcp.server import MCPServer
server = MCPServer("new")
@server.tool()
def double(n: int) -> int:
    return 2 * n
server.run()
"""
APPROVAL = {"enabledMcpjsonServers": ["db"]}


def servers(command, **more):
    return {"mcpServers": {"db": {"command": command, **more}}}


def register(world, config):
    world.write(world.claude_dir / ".claude.json", config)


def probe(tool, **args):
    return {"kind": "mcp", "connector": "db", "tool": tool, "args": args}


def test_an_old_server_is_called_and_ended_without_a_word_on_stderr(world, python, all_ended):
    program = f"""
from pathlib import Path
from belay.mcp_client import Server
from belay.mcp_client import connect
with connect({OLD!r}, cwd=Path.cwd(), timeout_s=20) as server:
    print(server.tools(), server.call("env", {{}}).text, server.call("refuse", {{}}))
"""
    told = f"['echo', 'refuse'] yes\n{world.project} {Reply('no such goal', True)}\n"
    assert python(program).communicate() == (told, "")
    assert all_ended()


def test_a_server_on_the_current_sdk_is_called(world):
    with connect(Server(sys.executable, ["-c", ON_THE_SDK], {}), cwd=world.project, timeout_s=60) as server:
        assert server.call("double", {"n": 21}) == Reply("42", False, '{"result": 42}')


def test_a_server_that_has_dropped_the_old_handshake_is_called(world):
    refusal = '{"jsonrpc": "2.0", "id": json.loads(line)["id"], "error": {"code": -32601, "message": "no"}}'
    program = f"import json, os\nline = os.read(0, 9999)\nprint(json.dumps({refusal}), flush=True){ON_THE_SDK}"
    with connect(Server(sys.executable, ["-c", program], {}), cwd=world.project, timeout_s=60) as server:
        assert server.tools() == ["double"]


@pytest.mark.parametrize(
    ("tool", "message"), [("nope", "Tool nope not found"), ("die", "exited"), ("hang", "did not answer within 1s")]
)
def test_a_failed_call_says_why_and_ends_the_server(world, all_ended, tool, message):
    with pytest.raises(McpFailure, match=message), connect(OLD, cwd=world.project, timeout_s=1) as server:
        server.call(tool, {})
    assert all_ended()


@pytest.mark.parametrize(
    ("command", "args", "message"),
    [("nod", [], "nod is not found"), ("false", [], "exited"), ("sleep", ["600"], "did not answer")],
)
def test_a_failed_handshake_says_why(world, command, args, message):
    with pytest.raises(McpFailure, match=message), connect(Server(command, args, {}), cwd=world.project, timeout_s=0.5):
        pass


def test_a_stuck_server_dies_with_belay(world, python, eventually, all_ended):
    program = f"""
from pathlib import Path
from belay.mcp_client import Server
from belay.mcp_client import connect
with connect({OLD!r}, cwd=Path.cwd(), timeout_s=60) as server:
    server.call("hang", {{}})
"""
    with python(program) as belay:
        assert eventually((world.project / "hanging").exists)
        belay.kill()
    assert all_ended()


def test_a_probe_asserts_on_what_a_registered_tool_returns(world, run):
    register(world, {"mcpServers": {"db": OLD._asdict()}})
    assert run(probe("echo", rows=3), "output.rows", "gte", 3).passed
    assert run(probe("echo", rows=2), "output.rows", "gte", 3).detail == "output.rows is 2, expected gte 3"
    refused = run(probe("refuse"), "output", "exists")
    assert (refused.outcome, refused.excerpt) == ("failed", "no such goal")
    assert "Tool nope not found" in run(probe("nope"), "output", "not_exists").detail
    assert run(probe("hang"), "output", timeoutMs=300).outcome == "timeout"


def test_a_probe_can_be_cancelled_during_its_call(world, run_all, all_ended):
    register(world, {"mcpServers": {"db": OLD._asdict()}})
    criterion = {"description": "d", "probe": probe("hang"), "assert": {"op": "exists"}}
    with pytest.raises(Cancelled):
        run_all(criterion, cancelled=(world.project / "hanging").exists)
    assert all_ended()


def test_a_probe_of_an_unregistered_server_cannot_start(run):
    result = run(probe("echo"), "output")
    assert result.outcome == "cannot-start"
    assert "named db" in result.detail


def test_the_deepest_local_scope_wins_and_another_project_never_does(world):
    scopes = {world.root: "outer", world.project: "inner", f"{world.project}-2": "other"}
    register(world, servers("user") | {"projects": {str(at): servers(name) for at, name in scopes.items()}})
    assert registered_server("db", world.project / "src").command == "inner"
    assert registered_server("db", world.home).command == "outer"
    assert registered_server("db", world.root.parent).command == "user"


# Each row is what `claude mcp list` of Claude Code 2.1.358 does.
@pytest.mark.parametrize(
    ("trusted", "local", "user", "starts"),
    [
        (True, {}, {}, False),
        (True, APPROVAL, {}, True),
        (False, APPROVAL, {}, False),
        (False, {}, {"enableAllProjectMcpServers": True}, True),
        (True, {"enableAllProjectMcpServers": False}, {"enableAllProjectMcpServers": True}, False),
        (True, APPROVAL, {"disabledMcpjsonServers": ["db"]}, False),
    ],
)
def test_a_projects_own_server_needs_the_users_approval(world, trusted, local, user, starts):
    register(world, servers("user") | {"projects": {str(world.project): {"hasTrustDialogAccepted": trusted}}})
    world.write(".mcp.json", servers("project"))
    world.write(".claude/settings.local.json", local)
    world.write(world.claude_dir / "settings.json", user)
    assert registered_server("db", world.project / "src").command == ("project" if starts else "user")


def test_variables_are_expanded_as_claude_code_expands_them(world, monkeypatch):
    monkeypatch.setenv("SET", "x")
    monkeypatch.setenv("EMPTY", "")
    register(world, servers("${SET}/db", args=["${UNSET:-d}", "${EMPTY:-d}", "${UNSET}", "$SET"], env={"A": "${SET}"}))
    assert registered_server("db", world.project) == Server("x/db", ["d", "", "${UNSET}", "$SET"], {"A": "x"})


def test_a_remote_or_switched_off_server_is_not_offered(world):
    register(world, {"mcpServers": {"db": {"type": "http", "url": "http://127.0.0.1:1"}}})
    assert registered_server("db", world.project) is None
    register(world, servers("db") | {"projects": {str(world.project): {"disabledMcpServers": ["db"]}}})
    assert registered_server("db", world.project) is None


def test_a_broken_registry_is_named(world):
    register(world, "{,}")
    with pytest.raises(BelayError, match=r"\.claude\.json: .* line 1"):
        registered_server("db", world.project)


def test_finding_a_server_does_not_load_the_sdk(python):
    program = """
import pathlib, sys
from belay.mcp_client import registered_server
print(registered_server("db", pathlib.Path.cwd()), "mcp" in sys.modules)
"""
    assert python(program).communicate()[0] == "None False\n"


@pytest.mark.parametrize("say", [[], ["Found 2 errors."]])
def test_structured_content_is_read(world, run, say):
    register(world, servers(OLD.command, args=OLD.args))
    assert run(probe("lint", say=say), "output.errors", "falsy").detail == "output.errors is 2, expected falsy"
