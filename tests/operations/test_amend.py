"""Features, and amending a loop."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from server import Server
from world import OTHER_SESSION, SESSION, wait_for

AGENT = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": SESSION}


def test_a_feature_on_green_checks_owes_proof_and_never_converges_without(world):
    armed = world.type("/belay-loop add a flag --check true")
    assert "owes proof" in armed.told
    assert "belay_loop_amend" in armed.context
    assert "does not yet show" in world.stop(last_assistant_message="Shall I go ahead?").context
    world.stop()
    assert world.state() == "needs-review"


def test_checks_from_belay_toml_owe_proof_too(world):
    world.write("belay.toml", 'checks = ["true"]\n')
    assert "owes proof" in world.type("/belay-loop add a flag").told
    assert world.stop().context


def test_allow_passing_waives_the_proof(world):
    world.type("/belay-loop tidy up --check true --allow-passing")
    assert "converged" in world.stop().told


def test_a_check_that_fails_when_it_is_added_is_proof(world, server):
    world.type("/belay-loop add a flag --check true")
    assert server.call("belay_loop_amend", check="test -d .")["owes_proof"] is True
    assert server.call("belay_loop_amend", check=["test -e flag"])["owes_proof"] is False
    assert "test -e flag [by Claude]" in world.type("/belay-status").told
    assert "test -e flag" in world.stop().context
    world.write("flag", "")
    assert "converged" in world.stop().told


def test_dropping_the_only_failing_check_takes_the_proof_with_it(world):
    world.arm("--check", "true")
    assert "dropped test -e done" in world.type("/belay-amend --drop-check c1").told
    assert "does not yet show" in world.stop().context
    assert "no check" in world.type("/belay-amend --drop-check c2").told


def test_the_user_can_change_the_bounds_from_any_door(world):
    world.arm("--max-holds", "1")
    world.type("/belay-amend --max-holds 4")
    assert world.json("loop", "amend", "--max-time", "3h")["ok"]
    assert (world.status()["counters"]["max"], world.status()["loop"]["max_time_s"]) == (4, 10800)


@pytest.mark.parametrize("flag", ["--drop-check=c1", "--max-holds=99", "--known-failure=x", "--allow=x"])
def test_the_agent_cannot_loosen_a_loop(world, flag):
    world.arm("--check", "false")
    assert world.bash(f"belay loop amend {flag}").decision == "ask"
    assert "only the user" in world.belay("loop", "amend", flag, **AGENT).stderr
    assert world.bash("belay loop amend --check true").silent


@pytest.mark.parametrize(
    ("check", "cause"),
    [("git push", "the gate stops"), ("no-such-program", "cannot start"), ("test -e done", "already")],
)
def test_an_unsound_check_is_refused_and_changes_nothing(world, server, check, cause):
    world.arm()
    assert cause in server.call("belay_loop_amend", check=check)["error"]
    assert len(world.status()["goal"]["checks"]) == 1


def test_another_sessions_agent_cannot_amend(world):
    slug = world.arm()["goal"]["slug"]
    with Server(world, OTHER_SESSION) as other:
        assert "only the user" in other.call("belay_loop_amend", goal=slug, check="false")["error"]


def test_a_check_added_while_a_stop_runs_is_not_passed_over(world):
    world.arm(check="test -e done && touch ../once && until test -e ../go; do sleep 0.05; done")
    world.write("done", "")
    with ThreadPoolExecutor() as pool:
        stop = pool.submit(world.stop)
        wait_for((world.root / "once").exists)
        world.json("loop", "amend", "--check", "test -e more")
        world.write(world.root / "go", "")
        assert "test -e more" in stop.result().context
