"""Pausing, ending, losing the session and getting it back."""

import json

import pytest

from world import OTHER_SESSION, SESSION


def end_as(world, ending):
    world.arm("--max-holds", "1" if ending == "exhausted" else "25")
    if ending == "converged":
        world.write("done", "")
    while world.stop(session_crons=[{"id": "1", "prompt": "keep going " * 40 + "… [+90 chars]"}]).context:
        pass
    assert world.state() == ending


def test_a_pause_releases_the_hold_and_keeps_the_gate(world):
    world.arm()
    assert world.type("/belay-pause --note lunch").halted
    reply = world.stop()
    assert not reply.context
    assert "paused (lunch)" in reply.told
    assert world.bash("git push").decision == "ask"


def test_the_user_sees_the_agents_pause_and_only_the_users_resume_refills(world, server):
    slug = world.arm()["goal"]["slug"]
    world.stop()
    server.call("belay_loop_pause", goal=slug, note="I need the API key")
    assert "paused by Claude (I need the API key)" in world.stop().told
    assert server.call("belay_loop_resume", goal=slug)["paused"] is False
    assert world.status()["counters"]["continuations"] == 1
    assert "not paused" in server.call("belay_loop_resume", goal=slug)["error"]
    world.type("/belay-pause")
    assert "finish the work" in world.type("/belay-resume").context
    assert world.status()["counters"]["continuations"] == 0


def test_disarming_turns_everything_off(world):
    world.arm()
    assert "disarmed" in world.type("/belay-disarm").told
    assert world.stop().silent
    assert world.bash("git push").silent
    assert world.state() == "disarmed"


@pytest.mark.parametrize("ending", ["converged", "stalled", "exhausted"])
def test_the_gate_lasts_after_an_ending_until_the_user_types(world, ending):
    end_as(world, ending)
    for wake_up in ("<task-notification>\n<task-id>b1</task-id>", "keep going " * 200):
        world.hook("user-prompt-submit", prompt=wake_up)
        assert world.bash("git push").decision == "ask"
    world.type("thanks")
    assert world.bash("git push").silent


def test_after_a_global_loop_ends_each_session_keeps_its_gate_until_its_own_user_types(world):
    for session in (SESSION, OTHER_SESSION):
        world.hook("session-start", session, source="startup")
    world.arm(session=None)
    world.write("done", "")
    world.stop()
    world.type("thanks")
    assert world.bash("git push").silent
    assert world.bash("git push", OTHER_SESSION).decision == "ask"


@pytest.mark.parametrize("ending", ["stalled", "exhausted"])
def test_the_user_can_resume_an_unfinished_loop(world, ending):
    end_as(world, ending)
    world.type("/belay-resume")
    assert "hold 1 of" in world.stop().context


def test_new_prompts_leave_the_loop_active(world):
    world.arm()
    world.stop()
    world.type("also fix the typo")
    assert "hold 2 of" in world.stop().context


def test_compaction_gets_a_brief_and_the_counts_survive(world):
    world.arm("--constraint", "leave billing alone", check="echo boom; false")
    world.stop()
    brief = world.hook("session-start", source="compact")["hookSpecificOutput"]["additionalContext"]
    for part in ("finish the work", "leave billing alone", "| boom", "1 of 25 holds"):
        assert part in brief


def test_a_session_that_ends_parks_its_loop_and_gets_it_back_on_resume(world):
    world.arm()
    world.stop()
    world.hook("session-end", reason="other")
    assert world.state() == "parked"
    assert world.bash("git push").silent
    assert "finish the work" in json.dumps(world.hook("session-start", source="resume"))
    assert "hold 2 of" in world.stop().context


def test_a_paused_loop_comes_back_paused(world):
    world.arm()
    world.type("/belay-pause")
    world.hook("session-end", reason="other")
    world.hook("session-start", source="resume")
    assert world.state() == "paused"


@pytest.mark.parametrize("how", ["clear", "crash"])
def test_the_next_session_is_offered_the_loop_left_behind(world, how):
    with world.start("cat") as host:
        world.hook("session-start", env={"CLAUDE_PID": host.pid}, source="startup")
        world.arm()
        if how == "clear":
            world.hook("session-end", reason="clear")
    offer = world.hook("session-start", OTHER_SESSION, source="startup")["systemMessage"]
    assert "finish-the-work" in offer
    assert "/belay-resume" in offer
    assert world.stop(OTHER_SESSION).silent
    assert "finish the work" in world.type("/belay-resume", OTHER_SESSION).context
    assert world.stop(OTHER_SESSION).context
    assert world.stop(SESSION).silent


def test_a_loop_is_taken_from_a_live_session_only_by_name(world):
    world.hook("session-start", source="startup")
    world.arm()
    assert world.hook("session-start", OTHER_SESSION, source="startup") == {}
    for command in ("/belay-resume", "/belay-pause", "/belay-disarm"):
        assert "name the one" in world.type(command, OTHER_SESSION).told
    assert world.stop().context
    world.type("/belay-resume finish-the-work", OTHER_SESSION)
    assert world.stop().silent


def test_tokenroom_can_read_which_sessions_have_a_loop(world):
    def listed():
        loops = json.loads((world.belay_dir / "loops.json").read_text())["loops"].values()
        return [(loop["session_id"], loop["armed"], loop["paused"]) for loop in loops]

    world.arm()
    assert listed() == [(SESSION, True, False)]
    world.type("/belay-pause")
    assert listed() == [(SESSION, True, True)]
    world.type("/belay-disarm")
    assert listed() == []


def test_only_the_user_can_read_belays_files(world, request):
    world.belay_dir.mkdir(0o755)
    request.getfixturevalue("server")
    world.arm()
    world.stop()
    files = [world.belay_dir, *world.belay_dir.rglob("*")]
    assert len(files) > 5
    assert [path for path in files if path.stat().st_mode & 0o077] == []


def test_a_second_process_that_visits_the_session_does_not_park_its_loop(world):
    world.hook("session-start", source="startup")
    world.arm()
    world.tool("Agent")
    with world.start("cat") as visitor:
        world.hook("session-start", env={"CLAUDE_PID": visitor.pid}, source="resume")
        world.hook("session-end", env={"CLAUDE_PID": visitor.pid}, reason="other")
    assert world.bash("git push").decision == "ask"
    assert world.status()["caps"]["subagents"]["live"] == 1
    world.hook("session-end", reason="other")
    assert world.state() == "parked"


def test_a_host_that_cannot_be_seen_from_here_has_not_crashed(world):
    with world.start("cat") as host:
        world.hook("session-start", env={"CLAUDE_PID": host.pid}, source="startup")
        world.arm()
    world.sql("UPDATE hosts SET birth = 'pid:[1] 1'")  # as seen from a sandbox, which has its own process ids
    assert world.state() == "active"


def test_status_notices_a_crashed_session(world):
    with world.start("cat") as host:
        world.hook("session-start", env={"CLAUDE_PID": host.pid}, source="startup")
        world.arm()
    assert world.state() == "parked"


@pytest.mark.parametrize(
    ("tool", "scheduled", "arrives"),
    [("CronCreate", "keep going", "keep going"), ("ScheduleWakeup", "<<autonomous-loop>>", "# Autonomous loop check")],
)
def test_a_prompt_scheduled_in_a_turn_that_was_halted_is_not_the_user_typing(world, tool, scheduled, arrives):
    world.arm("--max-time", "1h")
    world.tool(tool, prompt=scheduled)
    world.alter_loops("counts.clock_from", 0)
    assert world.bash("ls").halted
    world.hook("user-prompt-submit", prompt=arrives)
    assert world.bash("git push").decision == "deny"
    world.type("I am back")
    assert world.bash("git push").silent


def test_an_ended_loop_is_not_taken_unasked_while_its_gate_is_on(world):
    end_as(world, "exhausted")
    for command in ("/belay-resume", "/belay-disarm"):
        assert "name the one" in world.type(command, OTHER_SESSION).told
    assert world.bash("git push").decision == "ask"


def test_a_loop_armed_in_a_subfolder_says_so_and_is_found_from_the_top(world):
    (world.project / "pkg").mkdir()
    assert (
        f"run in {world.project}/pkg" in world.type("/belay-loop x --check false", cwd=str(world.project / "pkg")).told
    )
    world.hook("session-end", reason="clear")
    assert "/belay-resume" in world.hook("session-start", OTHER_SESSION, source="clear")["systemMessage"]
    assert world.json("report")["slug"] == "x"


def test_subagents_that_ended_while_the_gate_was_off_do_not_count_after_a_resume(world):
    world.arm("--max-holds", "1")
    world.hook("subagent-start", agent_id="a")
    world.stop(), world.stop(), world.type("hmm")
    world.hook("subagent-stop", agent_id="a")
    world.type("/belay-resume")
    assert world.status()["caps"]["subagents"]["live"] == 0
