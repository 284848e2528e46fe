"""Waits, through the hooks and a real waker."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from belay.model import waits
from belay.model.loop import Loop
from transcripts import ESCAPE, TURN_END, append, assistant, enqueue, failure, notice, usage_limit
from wakes import due_in, hurry, waker, wakers
from world import ROOT, SESSION, Reply, wait_for

SERVER = [{"id": "1", "type": "shell", "status": "running", "description": "the dev server"}]
HEADLESS = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}


def fail(world, error="server_error", **fields):
    return Reply(world.hook("stop-failure", error=error, last_assistant_message="API Error: 529", **fields))


def come_due(world):
    """Ask as the waker does once the time has come, and return what the agent would be woken with."""
    hurry(world)
    return Reply(world.hook("wake-due")).context


@pytest.fixture
def idle_waker(world):
    """A process that passes for the session's waker and never asks."""
    with world.start("sleep", "400") as process:
        world.write(world.belay_dir / f"run/{world.hook_env()['CLAUDE_PID']}.waker", f"{process.pid} {SESSION}")
        yield
        process.kill()


def test_retries_back_off_and_stop_at_twelve_hours():
    loop, now, delays = Loop("id", "slug"), 0, []
    while not (loop.wait and waits.has_lasted_too_long(loop.wait, now=now)):
        loop = loop._replace(wait=waits.for_retry(loop, "error", now=now))
        delays.append(loop.wait.until - now)
        now = loop.wait.until
    assert delays[:6] == [20, 60, 300, 900, 900, 900]
    assert now == 12 * 3600


def test_the_waker_wakes_with_a_brief_and_refills_nothing(world):
    world.arm("--max-holds", "2")
    world.stop()
    with waker(world) as process:
        fail(world)
        hurry(world)
        assert process.wait(120) == 2
        assert "Objective: finish the work" in process.stderr.read()
    assert "hold 2 of 2" in world.stop().context


def test_a_newer_waker_takes_over_and_a_headless_run_has_none(world):
    world.arm()
    with waker(world) as older, waker(world) as newer:
        world.stop(stop_hook_active=True)
        assert older.wait(120) == 0
        assert wakers(world) == [newer.pid]
    assert world.hook("wake", env=HEADLESS) == {}
    assert wakers(world) == []


def test_nothing_waits_without_a_waker(world):
    world.arm()
    assert all(world.stop(background_tasks=SERVER).context for _ in range(3))
    fail(world)
    assert world.state() == "paused"


def test_an_answer_from_the_model_starts_the_back_off_again(world, idle_waker):
    world.arm()
    fail(world)
    come_due(world)
    fail(world)
    assert due_in(world) > 20
    world.bash("ls")
    assert (world.state(), due_in(world)) == ("active", None)
    fail(world)
    assert due_in(world) <= 20


@pytest.mark.parametrize("error", ["authentication_failed", "billing_error"])
def test_an_error_that_needs_the_user_pauses_and_alerts(world, idle_waker, error):
    world.arm()
    assert "API Error: 529" in fail(world, error).raw["terminalSequence"]
    assert world.state() == "paused"


def test_a_weekly_limit_pauses(world, idle_waker):
    world.arm()
    append(world, usage_limit(time.time() + 3 * 86400, "seven_day"))
    fail(world, "rate_limit")
    assert world.state() == "paused"


def test_a_user_who_cancels_the_hosts_continue_is_not_woken(world, idle_waker):
    world.arm()
    append(world, usage_limit(time.time() + 3600))
    fail(world, "rate_limit")
    append(world, notice("Automatic continue cancelled"))
    assert (come_due(world), world.state()) == ("", "paused")


@pytest.mark.parametrize(("is_done", "ending"), [(False, "exhausted"), (True, "converged")])
def test_a_wait_ends_with_the_loops_time(world, idle_waker, is_done, ending):
    world.arm("--max-time", "1h")
    append(world, usage_limit(time.time() + 4 * 3600))
    fail(world, "rate_limit")
    assert due_in(world) <= 3600
    world.alter_loops("counts.clock_from", 0)
    if is_done:
        world.write("done", "")
    assert (come_due(world), world.state()) == ("", ending)


def test_a_wait_ends_after_twelve_hours(world, idle_waker):
    world.arm()
    fail(world)
    world.alter_loops("wait.since", 0)
    assert (come_due(world), world.state()) == ("", "paused")
    assert "12 hours" in world.belay("status").stdout


@pytest.mark.parametrize(
    ("window", "mode", "state"),
    [("five_hour", "dontAsk", "waiting"), ("five_hour", "default", "paused"), ("seven_day", "dontAsk", "paused")],
)
def test_only_the_five_hour_floor_with_nobody_there_is_waited_out(world, idle_waker, window, mode, state):
    world.arm()
    limits = {window: {"used_percentage": 99, "resets_at": time.time() + 3600}}
    world.belay("statusline", stdin=json.dumps(world.payload("statusline", rate_limits=limits)))
    assert not world.stop(permission_mode=mode).context
    assert world.state() == state


def test_a_dev_server_cannot_hold_a_loop_for_ever(world, idle_waker):
    world.arm()
    assert "hold 1 of" in world.stop(background_tasks=SERVER).context
    for delay in (120, 600, 1800, 1800):
        assert "waiting for background work" in world.stop(background_tasks=SERVER).told
        assert due_in(world) == pytest.approx(delay, abs=60)
        assert "Check-in" in come_due(world)
    assert "stalled" in world.stop(background_tasks=SERVER).told


def test_a_check_in_does_not_end_a_loop_whose_reviewer_is_still_reading(world, idle_waker):
    reviewer = [{"id": "1", "type": "subagent", "status": "running"}]
    world.arm("--review")
    world.write("done", "")
    assert world.stop().context
    for _ in range(4):
        world.stop(background_tasks=reviewer)
        assert "Check-in" in come_due(world)
    world.stop(background_tasks=reviewer)
    assert world.state() == "needs-review"


def test_stops_between_check_ins_count_for_nothing_and_a_failed_build_gets_its_holds(world, idle_waker):
    world.arm()
    for _ in range(6):
        world.stop(background_tasks=SERVER)
    assert world.state() == "waiting"
    assert "hold 2 of" in world.stop().context


@pytest.mark.parametrize(("last_row", "is_woken"), [(TURN_END, True), (ESCAPE, False), (assistant(), False)])
def test_only_a_turn_that_ended_by_itself_after_a_hold_is_picked_up(world, last_row, is_woken):
    world.arm()
    world.stop(stop_hook_active=True)
    append(world, assistant(), last_row)
    assert bool(come_due(world)) == is_woken
    assert due_in(world) is None


def test_a_compaction_is_watched_until_it_fails(world):
    world.arm()
    append(world, assistant())
    world.hook("pre-compact", trigger="auto")
    assert (come_due(world), world.state()) == ("", "active")
    append(world, failure())
    assert (come_due(world), world.state()) == ("", "waiting")
    assert "an API error" in come_due(world)


def test_a_queued_entry_ends_one_turn_at_most(world, idle_waker):
    world.arm()
    append(world, enqueue("<task-notification>"), enqueue("/model"))
    assert world.stop().silent
    assert "hold 1 of" in world.stop().context


def test_a_pause_typed_while_the_checks_run_calls_them_off(world):
    world.arm(check="test -e ../slow && touch ../started && sleep 300; test -e done")
    world.write("../slow", "")
    with world.start(ROOT / "hooks/entry", "stop", **world.hook_env()) as hook:
        hook.stdin.write(json.dumps(world.payload("stop")))
        hook.stdin.close()
        wait_for((world.root / "started").exists, 120)
        append(world, enqueue("/belay:belay-pause"))
        assert hook.stdout.read() == ""
    assert world.status()["counters"]["continuations"] == 0


def test_a_headless_check_in_comes_from_the_stop_hook_itself(world):
    world.arm()
    append(world, assistant())
    world.stop(background_tasks=SERVER, env=HEADLESS)
    with ThreadPoolExecutor() as pool:
        stop = pool.submit(world.stop, background_tasks=SERVER, env=HEADLESS)
        wait_for(lambda: due_in(world), 120)
        hurry(world)
        assert "Check-in" in stop.result().context


def test_a_headless_error_is_recorded(world):
    world.arm()
    fail(world, env=HEADLESS)
    assert "cannot wait out" in world.belay("report").stdout
