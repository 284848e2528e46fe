"""Each way of waiting, and each case in which a wake must not come, in Claude Code's terminal."""

import threading

import pytest

from host import DROPPED, bash, call, quota, say
from wakes import due_in, hurry, ticket, wakers
from world import ROOT, is_running, wait_for

LOOP = '/belay-loop finish the work --check "test -e done"'
FINISH = [bash("touch done"), say("Fixed.")]
BUILD = bash("until [ -e ../built ]; do sleep 0.2; done; touch done", run_in_background=True)


def until_waiting(world, terminal):
    """Return the seconds until the wake-up, once the loop waits and its turn is over."""
    session = terminal.session
    terminal.until(lambda: (due_in(world, session) or 0) > 0 and world.state(session) == "waiting")
    return due_in(world, session)


def until_left_alone(world, terminal):
    """Wait until the waker has gone without starting a turn."""
    turns = len(terminal.model.turns)
    terminal.until(lambda: not wakers(world))
    terminal.until_idle()
    assert len(terminal.model.turns) == turns


def test_an_outage_is_waited_out_for_longer_each_time(world, host):
    terminal = host.terminal([529, DROPPED, 429, *FINISH])
    terminal.type(LOOP)
    assert until_waiting(world, terminal) <= 20
    for turns, longer_than in ((2, 20), (3, 60)):
        hurry(world, terminal.session)
        terminal.until(lambda: len(terminal.model.turns) == turns)  # noqa: B023
        assert until_waiting(world, terminal) > longer_than
    assert len(wakers(world)) == 1
    terminal.type("/belay-status")
    terminal.shows("waiting for an API error to pass until")
    hurry(world, terminal.session)
    terminal.shows("converged after 0 holds")
    assert "finish the work" in terminal.model.heard(3)


def test_an_error_that_needs_the_user_pauses_the_loop(world, host):
    terminal = host.terminal(lambda request: 400)
    terminal.type(LOOP)
    terminal.until(lambda: terminal.model.turns and world.state(terminal.session) == "paused")
    assert "scripted" in world.belay("status").stdout
    assert due_in(world, terminal.session) is None


def test_a_usage_limit_is_left_to_the_host_and_taken_over_after_the_reset(world, host):
    def limited():
        terminal.model.headers = quota(used=1, resets_in=3600)
        return 429

    host.subscribe()
    terminal = host.terminal([limited, *FINISH])
    terminal.type(LOOP)
    assert 3600 < until_waiting(world, terminal) < 4000
    terminal.model.headers = {}
    hurry(world, terminal.session)
    terminal.shows("converged")


def test_at_the_budget_floor_an_unattended_loop_waits_for_the_reset(world, host):
    def once_the_quota_is_known():
        terminal.until(lambda: "1% left" in terminal.screen())
        return say("Done.")

    host.subscribe()
    status_line = {"type": "command", "command": f"'{ROOT}/bin/belay' statusline"}
    world.write(world.claude_dir / "settings.json", {"statusLine": status_line})
    terminal = host.terminal([bash("true"), once_the_quota_is_known, *FINISH])
    terminal.model.headers = quota(used=0.99, resets_in=3600)
    terminal.type(LOOP)
    assert 3400 < until_waiting(world, terminal) < 4000
    terminal.shows("waiting for the quota")
    hurry(world, terminal.session)
    terminal.shows("converged after 0 holds")


def test_a_background_build_is_waited_for_at_no_cost(world, host):
    terminal = host.terminal([BUILD, say("Building."), say("Still building.")])
    terminal.type(LOOP)
    assert until_waiting(world, terminal) <= 120
    holds = world.status(terminal.session)["counters"]["continuations"]
    world.write("../built", "")
    terminal.shows(f"converged after {holds} hold")
    assert holds <= 1


def test_a_subagent_that_never_ends_gets_check_ins_and_then_the_loop_stalls(world, host):
    released = threading.Event()
    lead = [call("Agent", description="work", prompt="SUBTASK", subagent_type="general-purpose")]

    def script(request):
        if "SUBTASK" in str(request["messages"][0]):
            released.wait()
        return lead.pop() if lead else say("Waiting.")

    host.callback(released.set)
    terminal = host.terminal(script)
    terminal.type(LOOP)
    delays = []
    while terminal.until(lambda: (due_in(world, terminal.session) or 0) > 60 or "stalled" in terminal.screen()):
        if "stalled" in terminal.screen():
            break
        delays.append(due_in(world, terminal.session))
        hurry(world, terminal.session)
    assert delays == pytest.approx([120, 600, 1800, 1800], abs=60)
    assert world.status(terminal.session)["counters"]["continuations"] == 0


def test_a_turn_that_the_host_cut_short_is_picked_up(world, host):
    def script(request):
        if "carrying on" in terminal.model.heard():
            return bash("touch done")
        world.work()
        return say("Thinking.")

    terminal = host.terminal(script)
    terminal.type(LOOP)
    terminal.shows("9 consecutive times")
    terminal.shows("converged after 9 holds")


def test_a_turn_that_the_user_ended_with_escape_is_not(world, host):
    released = threading.Event()
    host.callback(released.set)
    terminal = host.terminal([say("Done."), say("Done."), lambda: released.wait() and say("Late.")])
    terminal.type(LOOP)
    terminal.until(lambda: len(terminal.model.turns) == 3)
    terminal.press("Escape")
    terminal.shows("Interrupted")
    until_left_alone(world, terminal)
    assert world.state(terminal.session) == "active"


@pytest.mark.parametrize("command", ["/belay-pause", "/belay-disarm", "/clear"])
def test_no_wake_reaches_a_loop_that_the_user_has_stopped(world, host, command):
    terminal = host.terminal([529, 529])
    terminal.type(LOOP)
    session = terminal.session
    until_waiting(world, terminal)
    hurry(world, session)
    terminal.until(lambda: (due_in(world, session) or 0) > 20)
    stale = ticket(world, session).read_text()
    terminal.type(command)
    terminal.until(lambda: due_in(world, session) is None)
    ticket(world, session).write_text(f"0 {stale.split()[1]} 0")  # as if it had come due in that very moment
    until_left_alone(world, terminal)


def test_no_wake_reaches_a_loop_that_has_finished_meanwhile(world, host):
    terminal = host.terminal([529, *FINISH])
    terminal.type(LOOP)
    until_waiting(world, terminal)
    terminal.type("try again")
    terminal.shows("converged")
    until_left_alone(world, terminal)


def test_no_waker_outlives_its_host(world, host):
    terminal = host.terminal(lambda request: 529)
    terminal.type(LOOP)
    until_waiting(world, terminal)
    (waker,) = wakers(world)
    world.run("kill", "-KILL", terminal.sessions()[0]["pid"])
    terminal.until(lambda: not is_running(waker))


def test_a_headless_run_waits_for_a_background_build_inside_the_stop_hook(world, host):
    def finish_the_build_once_it_waits():
        wait_for(lambda: world.sql("SELECT 1 FROM loops WHERE state = 'waiting'"), 120)
        world.write("../built", "")

    def building():
        threading.Thread(target=finish_the_build_once_it_waits, daemon=True).start()
        return say("Building.")

    run = host.prompt(LOOP, [BUILD, building])
    assert "converged" in run.told
    assert ("wait",) in world.sql("SELECT json_extract(record, '$.kind') FROM journal")


def test_the_recipe_for_scripts_carries_a_headless_run_through_an_outage(world, host):
    outage = [529, 529, DROPPED]
    run = host.prompt(LOOP, [*outage, *FINISH], CLAUDE_CODE_RETRY_WATCHDOG="1")
    assert "converged" in run.told
