import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from world import OTHER_SESSION, ROOT, is_running, wait_for

SLOW = "test -e slow && { echo $$ > ../pid; sleep 60; }; test -e done"


def start_slow_stop(world):
    world.write("slow", "")
    hook = world.start(ROOT / "hooks/entry", "stop", **world.hook_env())
    hook.stdin.write(json.dumps(world.payload("stop")))
    hook.stdin.close()
    pid = world.root / "pid"
    return hook, int(wait_for(lambda: pid.exists() and pid.read_text()))


def test_a_claim_of_success_is_held_with_the_real_output(world):
    world.arm(check="echo 'FAILED test_total - assert 90 == 100'; test -e done")
    reply = world.stop(last_assistant_message="All done!")
    assert "| FAILED test_total - assert 90 == 100" in reply.context
    assert "hold 1 of 25" in reply.context
    assert "hold 1 of 25" in reply.told
    assert "\n" not in reply.told


def test_the_loop_converges_and_goes_quiet_once_the_checks_pass(world):
    world.arm()
    world.write("done", "")
    reply = world.stop()
    assert not reply.context
    assert "converged" in reply.told
    assert world.state() == "converged"
    assert world.stop().silent


def test_two_of_three_checks_is_not_success(world):
    world.arm("--check", "true", "--check", "echo fine")
    assert "1 of 3 checks failing" in world.stop().told
    assert world.state() == "active"


def test_a_hold_is_at_most_2_kb_and_clean_and_points_to_the_full_output(world):
    noisy = "printf '\\033[31merror {0}\\007\\033[0m é%s\\n' $(seq 3000); false"
    checks = [word for n in range(7) for word in ("--check", noisy.format(n))]
    world.arm(*checks, "--constraint", "ü" * 900, check=noisy.format("x"), objective="😀" * 900)
    hold = world.stop().context
    assert len(hold.encode()) <= 2048
    assert not {"\x1b", "\x07"} & set(hold)
    assert "4 more fail" in hold
    log = next(line for line in hold.splitlines() if line.startswith("Full output: ")).removeprefix("Full output: ")
    assert "é1500" in (world.project / log).read_text()


def test_the_bound_lets_go_and_is_never_shown_as_success(world):
    world.arm("--max-holds", "2")
    assert [bool(world.stop(stop_hook_active=True).context) for _ in range(2)] == [True, True]
    last = world.stop()
    assert not last.context
    assert "exhausted, not done" in last.told
    assert "/belay-resume" in last.told
    assert world.state() == "exhausted"
    assert world.belay("report", "--exit-status").returncode == 1


@pytest.mark.parametrize("bound", [("counts.holds", 25), ("counts.clock_from", 0)])
def test_finished_work_is_never_called_exhausted(world, bound):
    world.arm("--max-time", "1h")
    world.alter_loops(*bound)
    world.write("done", "")
    world.stop()
    assert world.state() == "converged"


@pytest.mark.parametrize(
    "circumstance",
    [{"permission_mode": "plan"}, {"background_tasks": [{"id": "a", "type": "subagent", "status": "running"}]}],
)
def test_a_free_stop_runs_nothing_and_spends_nothing(world, circumstance):
    world.arm(check="echo >> ../runs; false")
    assert world.stop(**circumstance).silent
    assert (world.root / "runs").read_text() == "\n"
    assert "hold 1 of" in world.stop().context


def test_a_dev_server_in_the_background_does_not_release_the_agent(world):
    world.arm()
    assert world.stop(background_tasks=[{"id": "b", "type": "shell", "status": "running"}]).context


def test_checks_run_where_and_how_the_loop_was_armed(world):
    tool = world.write("../tools/only-on-the-armed-path", '#!/bin/sh\necho "in $PWD with $VIRTUAL_ENV"; exit 1\n')
    tool.chmod(0o755)
    world.arm(check=tool.name, PATH=f"{tool.parent}:{world.env['PATH']}", VIRTUAL_ENV="/the/venv")
    assert f"in {world.project} with /the/venv" in world.stop(cwd=str(world.home)).context


def test_another_session_in_the_same_folder_is_left_alone(world):
    world.arm()
    assert world.stop(OTHER_SESSION).silent
    assert world.bash("git push", OTHER_SESSION).silent


def test_a_global_loop_holds_the_sessions_under_its_folder_with_one_count(world):
    world.arm(session=None)
    (world.project / "sub").mkdir()
    assert "hold 1 of" in world.stop(cwd=str(world.project / "sub")).context
    assert "hold 2 of" in world.stop(OTHER_SESSION).context
    outside = {"cwd": str(world.root), "env": {"CLAUDE_PROJECT_DIR": world.root}}
    assert world.stop(**outside).silent


def test_a_sessions_own_loop_comes_before_the_deepest_global_one(world):
    (world.project / "sub").mkdir()
    world.arm(session=None, objective="shallow")
    world.arm("--cwd", "sub", session=None, objective="deep")
    world.arm(objective="own")
    here = {"cwd": str(world.project / "sub")}
    assert ": own\n" in world.stop(**here).context
    assert ": deep\n" in world.stop(OTHER_SESSION, **here).context


def test_a_global_loop_runs_its_checks_for_one_session_at_a_time(world):
    world.arm(session=None, check="mkdir ../busy || echo clash >> ../clashes; sleep 0.1; rmdir ../busy; false")
    with ThreadPoolExecutor(6) as pool:
        holds = list(pool.map(lambda n: world.stop(f"session-{n}").context, range(6)))
    assert all(holds)
    assert not (world.root / "clashes").exists()
    assert world.status()["counters"]["continuations"] == 6


def test_the_same_failure_with_nothing_changed_gets_new_advice_and_then_stalls(world):
    world.arm(check='date +%N > last-run.txt; echo "1 failed in 0.$$s"; false')
    replies = [world.stop() for _ in range(5)]
    assert ["different approach" in reply.context for reply in replies] == [False, False, True, True, False]
    assert "stalled" in replies[4].told
    assert world.state() == "stalled"


def test_edits_that_leave_the_same_failure_are_no_stall(world):
    world.arm()
    for _ in range(6):
        world.work()
        assert "Fix the cause" in world.stop().context


def test_a_regression_is_pointed_out(world):
    world.write("kept", "")
    world.arm("--check", "test -e kept")
    (world.project / "kept").unlink()
    lines = world.stop().context.splitlines()
    assert [line.split("`")[1] for line in lines if "regression" in line] == ["test -e kept"]


def test_a_check_that_cannot_start_is_reported_as_that(world):
    tool = world.write("tool", "#!/bin/sh\nexit 1\n")
    tool.chmod(0o755)
    world.arm(check="./tool")
    tool.unlink()
    assert "cannot start" in world.stop().context


def test_an_agent_in_another_worktree_is_told_where_the_checks_run(world):
    world.git("init")
    world.git("commit", "--allow-empty", "-m", "start")
    world.git("worktree", "add", world.root / "other")
    world.arm()
    assert "worktree" in world.stop(cwd=str(world.root / "other")).context


def test_a_check_whose_script_has_come_to_push_is_not_run(world):
    world.write("check.sh", "false\n")
    world.arm(check="sh check.sh")
    world.write("check.sh", "touch ../ran\ngit push ../nowhere.git\n")
    assert "the gate stops it" in world.stop().context
    assert not (world.root / "ran").exists()


@pytest.mark.parametrize("relayed", [False, True])
def test_esc_kills_the_check_and_records_nothing(world, request, relayed):
    if relayed:
        request.getfixturevalue("server")
    world.arm(check=SLOW)
    hook, check = start_slow_stop(world)
    with hook:
        hook.send_signal(signal.SIGTERM)
    wait_for(lambda: not is_running(check))
    assert world.status()["counters"]["continuations"] == 0
    assert len(world.json("report")["rounds"]) == 1
    assert world.state() == "active"


@pytest.mark.parametrize(("verb", "state"), [("disarm", "disarmed"), ("pause", "paused")])
def test_a_loop_cancelled_from_another_terminal_while_a_check_runs_stays_cancelled(world, verb, state):
    world.arm(check=SLOW)
    hook, check = start_slow_stop(world)
    assert world.json("loop", verb)["ok"]
    with hook:
        assert hook.stdout.read() == ""
    wait_for(lambda: not is_running(check))
    assert world.state() == state


def test_time_ends_a_turn_whose_agent_never_stops(world):
    world.arm("--max-time", "1h")
    assert world.bash("ls").silent
    world.alter_loops("counts.clock_from", time.time() - 3600)
    for _ in range(2):
        reply = world.bash("ls")
        assert (reply.halted, reply.decision) == (True, "deny")
        assert "exhausted" in reply.told
    assert world.state() == "exhausted"
    world.type("carry on by hand")
    assert world.bash("ls").silent


def test_pausing_does_not_let_the_agent_outrun_the_clock(world, server):
    slug = world.arm("--max-time", "1h")["goal"]["slug"]
    server.call("belay_loop_pause", goal=slug)
    world.alter_loops("counts.clock_from", 0)
    assert world.bash("ls").halted
