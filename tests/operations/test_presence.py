"""Who is there, what they are told, and what belay may allow by itself."""

import json
import os

import pytest

from belay.operations.dialogs import is_belays_own
from belay.operations.gating import Call
from transcripts import append, assistant, user
from world import OTHER_SESSION, SESSION, Reply, is_running, wait_for

MKDIR = {"tool_name": "Bash", "tool_input": {"command": "mkdir made"}}


def dialog(world, **fields):
    reply = world.hook("permission-request", **MKDIR | fields)
    return reply.get("hookSpecificOutput", {}).get("decision")


@pytest.mark.parametrize(
    "env",
    [
        {"CLAUDE_CODE_ENTRYPOINT": "claude-code-github-action"},
        {"CLAUDE_CODE_ENTRYPOINT": "remote_trigger"},
        {"CLAUDE_CODE_SESSION_ATTENDED": "0"},
    ],
)
def test_a_host_that_says_nobody_is_there_gets_calls_queued(world, env):
    world.arm()
    assert "queued as request 1" in world.bash("git push", env=env).reason


def test_the_first_brief_says_who_is_there_and_for_how_long(world):
    brief = world.type('/belay-loop x --check "test -e done" --max-time 100h --unattended').context
    assert "Nobody is there" in brief
    assert "The loop has 100h left" in brief or "The loop has 99h 5" in brief
    assert "belay_loop_pause" in brief
    assert "The user is there to answer. The loop has 2h left" in world.type("/belay-loop y --max-time 2h").context


@pytest.mark.parametrize(
    ("tool", "command", "is_own"),
    [
        ("mcp__plugin_belay_belay__belay_loop_pause", "", True),
        ("mcp__belay__belay_status", "", True),
        ("mcp__belay__belay_loop_resume", "", False),
        ("mcp__other__belay_status", "", False),
        ("Bash", "belay status --json", True),
        ("Bash", "belay loop pause --question 'Is $x; or `y`?'", True),
        ("Bash", 'belay loop pause --question "Which one?"', True),
        ("Bash", 'belay loop pause --question "$(id)"', False),
        ("Bash", "belay status; id", False),
        ("Bash", "belay status\nid", False),
        ("Bash", "belay status > file", False),
        ("Bash", "./belay status", False),
        ("Bash", "belay loop disarm", False),
        ("Monitor", "belay status", False),
    ],
)
def test_belay_allows_only_its_own_plain_calls(tool, command, is_own):
    assert is_belays_own(Call("id", tool, {"command": command})) == is_own


def test_belay_allows_nothing_with_no_loop_or_outside_the_sandbox(world):
    assert world.bash("belay status").silent
    world.arm()
    assert world.bash("belay status").decision == "allow"
    assert world.tool("Bash", command="belay status", dangerouslyDisableSandbox=True).silent


def test_a_dialog_is_left_alone_under_a_program_and_while_paused(world):
    world.arm("--unattended")
    assert dialog(world)["behavior"] == "deny"
    assert dialog(world, env={"CLAUDE_CODE_ENTRYPOINT": "sdk-ts"}) is None
    world.type("/belay-pause")
    assert dialog(world) is None


def test_a_subagents_dialog_is_not_kept_from_a_user_who_is_there(world):
    world.arm()
    assert dialog(world, agent_id="a1") is None
    assert dialog(world, agent_id="a1", permission_mode="auto")["behavior"] == "deny"


def test_a_dialog_that_was_answered_is_not_turned_back(world):
    world.configure(ask_timeout_s=1)
    world.arm()
    assert dialog(world)["behavior"] == "deny"
    world.write(world.claude_dir / f"sessions/{os.getpid()}.json", {"status": "busy"})
    assert dialog(world) is None


def test_an_approved_call_that_the_host_asks_about_is_not_queued_again(world):
    world.arm("--unattended")
    assert world.tool("PowerShell", command="git push", description="Push").decision == "deny"
    world.type("/belay-approve 1")
    assert world.tool("PowerShell", command="git push", description="Push the branch").silent
    answer = dialog(world, tool_name="PowerShell", tool_input={"command": "git push"})
    assert "needs the user's permission" in answer["message"]
    assert not world.json("approve")["requests"]


def test_a_stop_in_plan_mode_with_nobody_there_is_not_silent(world):
    world.arm("--unattended")
    assert "only you can end plan mode" in world.stop(permission_mode="plan").told
    assert world.state() == "paused"


def test_only_the_users_answer_resumes_and_only_after_a_question(world, server):
    world.arm()
    server.call("belay_loop_pause", question="Which database?")
    for prompt in ("<task-notification>", "/belay-status", "/compact"):
        world.type(prompt)
    assert world.state() == "paused"
    answer = Reply(world.hook("user-prompt-submit", prompt="/var/lib/postgres has it"))
    assert "Objective: finish the work" in answer.context
    server.call("belay_loop_pause")
    assert world.type("thanks").silent
    assert world.state() == "paused"


def test_typing_after_an_ending_says_that_the_gate_is_off_and_the_hosts_continue_is_not_typing(world):
    world.arm("--max-holds", "1")
    world.stop(), world.stop()
    assert world.type("Your claude.ai usage limit has reset. Continue the task you were working on.").silent
    assert world.bash("git push").decision == "ask"
    assert "/belay-resume HINT" in world.type("try the other file").told
    assert world.bash("git push").silent


def test_each_piece_of_news_goes_out_once(world):
    def heard():
        return [json.loads(path.read_text() or "{}").get("event", "") for path in world.home.glob("news.*")]

    world.configure(notify_command='cat > "$HOME/news.$$"')
    world.arm("--unattended")
    alerts = [world.bash("git push").raw.get("terminalSequence") for _ in range(2)]
    world.write("done", "")
    alerts += [world.stop().raw.get("terminalSequence") for _ in range(2)]
    assert [bool(alert) for alert in alerts] == [True, False, True, False]
    assert alerts[2].startswith("\x1b]777;notify;belay;finish-the-work converged")
    wait_for(lambda: sorted(heard()) == ["ended", "queued"], 120)


def test_a_notify_command_that_fails_or_hangs_changes_nothing(world):
    world.configure(notify_command="echo oops; exit 3")
    world.arm("--unattended")
    assert world.bash("git push").decision == "deny"
    log = world.belay_dir / "notify.log"
    wait_for(lambda: log.exists() and "oops\nnotify_command exited with 3" in log.read_text(), 120)
    world.configure(notify_command='echo $$ > "$HOME/pid"; exec sleep 300')
    world.write("done", "")
    assert "converged" in world.stop().told
    pid = wait_for(lambda: (world.home / "pid").exists() and (world.home / "pid").read_text().strip(), 120)
    wait_for(lambda: not is_running(pid), 120)


def test_a_fork_whose_parent_shows_only_later_is_gated_from_its_first_call(world):
    world.arm()
    world.hook("session-start", OTHER_SESSION, source="fork")
    append(world, user("go"), assistant(requestSessionId=SESSION), session=OTHER_SESSION)
    assert world.bash("git push", OTHER_SESSION).decision == "ask"
    assert world.stop(OTHER_SESSION).context
    assert world.stop().silent


def fork_beside_its_parent(world):
    world.hook("session-start", source="startup")
    append(world, user("go"), assistant(requestSessionId=SESSION), session=OTHER_SESSION)
    assert "stays" in Reply(world.hook("session-start", OTHER_SESSION, {"CLAUDE_PID": None}, source="fork")).told


def test_a_session_that_has_only_the_gate_does_not_reopen_the_loop(world):
    world.arm()
    fork_beside_its_parent(world)
    done = world.write("done", "")
    assert "converged" in world.stop().told
    done.unlink()
    assert world.stop(OTHER_SESSION).silent
    assert world.state() == "converged"


def test_typing_frees_a_fork_from_an_ended_loop_until_that_goes_on(world):
    world.arm("--max-time", "1h")
    fork_beside_its_parent(world)
    world.alter_loops("counts.clock_from", 0)
    assert world.bash("ls").halted
    assert world.bash("ls", OTHER_SESSION).halted
    assert "no gate" in world.type("now something else", OTHER_SESSION).told
    assert world.bash("ls", OTHER_SESSION).silent
    assert world.bash("ls").halted
    world.type("/belay-resume")
    assert world.bash("git push", OTHER_SESSION).decision == "ask"


def test_the_loop_follows_into_a_worktree_and_back_when_that_is_removed(world):
    def move_to(folder, **fields):
        return Reply(world.hook("post-tool-use", cwd=str(folder), **fields)).told

    world.write("package/file", "")
    world.git("init", "-b", "main")
    world.git("add", ".")
    world.git("commit", "-m", "start")
    world.arm("--cwd", "package")
    side = world.root / "side"
    world.git("worktree", "add", side)
    assert move_to(side, agent_id="a1") == move_to(world.home) == ""
    assert f"{side}/package" in move_to(side)
    world.git("worktree", "remove", side)
    assert f"{world.project}/package" in move_to(world.project)
