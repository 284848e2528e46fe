"""What the hook does with a call that the gate stops."""

import pytest

from world import SESSION

HEADLESS = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}


def test_with_someone_there_it_asks_in_one_line(world):
    world.arm()
    reply = world.bash("npm test && git push origin main")
    assert reply.raw["hookSpecificOutput"]["hookEventName"] == "PreToolUse"
    assert reply.decision == "ask"
    assert "git push origin main" in reply.reason
    assert "\n" not in reply.reason
    assert world.bash("npm test").silent


@pytest.mark.parametrize(
    ("gate_mode", "flags", "call", "decision"),
    [
        ("auto", [], {"permission_mode": "acceptEdits"}, "ask"),
        ("auto", [], {"permission_mode": "bypassPermissions"}, "deny"),
        ("auto", [], {"permission_mode": "auto"}, "deny"),
        ("auto", [], {"permission_mode": "dontAsk"}, "deny"),
        ("auto", [], {"env": HEADLESS}, "deny"),
        ("auto", ["--unattended"], {}, "deny"),
        ("defer", [], {}, "deny"),
        ("ask", ["--unattended"], {"permission_mode": "auto"}, "ask"),
    ],
)
def test_it_denies_and_queues_when_nobody_is_there(world, gate_mode, flags, call, decision):
    world.configure(gate_mode=gate_mode)
    world.arm(*flags)
    reply = world.bash("git push", **call)
    assert reply.decision == decision
    assert ("Carry on with other work" in reply.reason) == (decision == "deny")
    assert len(world.json("approve")["requests"]) == (decision == "deny")


def test_an_approval_is_for_that_command_in_that_folder_once(world):
    world.arm("--unattended")
    (world.project / "sub").mkdir()
    world.bash("git push origin wip"), world.bash("git push origin wip")
    [request] = world.json("approve")["requests"]
    assert "git push origin wip" in world.type("/belay-approve").told
    assert "approved one run of: git push origin wip" in world.type(f"/belay-approve {request['id']}").told
    assert "approved one run of: git push origin wip" in world.stop().context
    assert world.bash("git push origin main").decision == "deny"
    assert world.bash("git push origin wip", cwd=str(world.project / "sub")).decision == "deny"
    assert world.bash("git push origin wip", tool_use_id="call-1").silent
    assert world.bash("git push origin wip", tool_use_id="call-1").silent  # the same call, retried
    assert world.bash("git push origin wip").decision == "deny"
    assert world.belay("approve", request["id"]).returncode == 1


def test_the_last_message_lists_what_still_waits(world):
    world.arm("--unattended")
    world.bash("npm publish")
    world.tool("mcp__chat__send_message", text="hello")
    world.write("done", "")
    told = world.stop().told
    assert "npm publish" in told
    assert "mcp__chat__send_message" in told


def test_an_unattended_loop_turns_questions_back(world):
    world.arm()
    assert world.tool("AskUserQuestion", questions=[]).silent
    world.arm("--unattended")
    assert world.tool("AskUserQuestion", questions=[]).decision == "deny"


def test_a_subagents_calls_are_gated_too(world):
    world.arm()
    assert world.tool("Monitor", fields={"agent_id": "a1"}, command="git push").decision == "ask"


@pytest.mark.parametrize("tool", ["mcp__belay__belay_loop_disarm", "mcp__plugin_belay_belay__belay_loop_create"])
def test_no_override_lets_the_agent_disarm_or_replace_the_loop(world, tool):
    world.configure(allow_overrides=[".*"])
    world.arm()
    assert world.tool(tool, goal="finish-the-work").decision == "ask"
    assert world.bash("belay approve 1").decision == "ask"
    assert world.bash("git push").silent


def test_with_the_gate_switched_off_the_agent_still_cannot_disarm(world, server):
    world.configure(gate_enabled=False)
    world.arm()
    assert world.bash("git push").silent
    assert not server.call("belay_loop_disarm", goal="finish-the-work")["ok"]
    assert world.state(SESSION) == "active"


def test_outside_is_judged_from_the_repository_in_which_the_loop_was_armed(world):
    world.git("init")
    (world.project / "api").mkdir()
    world.arm("--cwd", "api")
    assert world.bash("rm -rf web/build").silent
    assert world.bash("rm -rf .git").decision == "ask"
