"""Rounds, through the doors: what arming says of a check, what a hold says of its tests, and what runs."""

import json
import shlex

import pytest

from server import exits_0
from world import CLAUDE, ROOT, SESSION

SUITE = """
import os, time, cart
def test_total(): assert cart.TOTAL == 100
def test_tax(): assert cart.TAX == 20
def test_rates(): assert cart.RATES
def test_slow():
    open(os.environ["TMPDIR"] + "/slow", "a").write("x")
    time.sleep(float(os.environ.get("PAUSE", 0)))
"""


@pytest.fixture
def cart(world):
    world.env |= {"PYTHONDONTWRITEBYTECODE": "1", "PYTEST_ADDOPTS": "-p no:hypothesispytest -p no:anyio"}
    world.write("test_cart.py", SUITE)

    def write(total=90, tax=0, rates=True):
        world.write("cart.py", f"TOTAL, TAX, RATES = {total}, {tax}, {rates}\n")

    write()
    return write


def refusal(world, check, *flags):
    reply = world.json("loop", "create", "--objective", "x", "--check", check, "--session-id", SESSION, *flags)
    assert not reply["ok"]
    return reply["error"]


def test_a_slow_suite_runs_whole_only_at_arming_and_at_the_end(world, cart):
    world.env["PAUSE"] = "2"
    world.arm("--check", 'echo >> "$TMPDIR/e2e"; sleep 2.1', check="pytest -q | tail -3")
    cart(total=100)
    hold = world.stop().context
    assert "Tests: 1 of 2 fixed; 1 fails as it did at arming." in hold
    assert "assert 0 == 20" in hold
    assert "Not run this time, being slow: echo" in hold
    assert [(world.root / "tmp" / name).stat().st_size for name in ("slow", "e2e")] == [1, 1]
    cart(total=100, tax=20)
    world.stop()
    assert world.state() == "converged"
    assert [(world.root / "tmp" / name).stat().st_size for name in ("slow", "e2e")] == [2, 2]


def test_a_loop_of_quick_rounds_still_stalls_and_on_a_full_one(world):
    world.arm("--check", 'echo >> "$TMPDIR/e2e"; sleep 2.1')
    for _ in range(5):
        world.stop()
    assert world.state() == "stalled"
    assert (world.root / "tmp/e2e").stat().st_size == 2


def test_a_hold_tells_a_regression_from_a_flaky_test(world, cart):
    world.arm(check="pytest -q")
    cart(rates=False)
    assert "New since arming: test_cart.py::test_rates" in world.stop().context
    cart()
    world.stop()
    world.write(world.home / "once", "")
    cart(rates="not __import__('os').system('! rm ~/once')")
    hold = world.stop().context
    assert "Flaky, and passed when run again: test_cart.py::test_rates" in hold
    assert "New since" not in hold


def test_a_known_failure_in_belay_toml_is_excused(world, cart):
    world.write("belay.toml", 'checks = ["pytest -q"]\nknown_failures = ["test_tax"]')
    assert world.arm("--known-failure", "test_typo", check="pytest -q")["warnings"] == [
        "The known failure test_typo names no test that fails now."
    ]
    assert "not yours to fix: test_cart.py::test_tax" in world.stop().context
    cart(total=100)
    world.stop()
    assert world.state() == "converged"


def test_a_failure_that_is_excused_on_arming_again_is_no_longer_proof(world, cart):
    cart(total=100)
    world.arm(check="pytest -q")
    world.type("/belay-loop --goal finish-the-work --known-failure test_tax")
    assert "nothing proves a change" in world.stop().told


@pytest.mark.parametrize(("check", "why"), [("pytest -x", "stops at the first"), ("pytest && mypy", "`mypy` comes")])
def test_a_known_failure_is_refused_where_it_could_hide_another(world, cart, check, why):
    assert why in refusal(world, check, "--known-failure", "test_tax")


def test_arming_refuses_a_watcher_and_suggests_the_project_s_own_program(world):
    world.write("package.json", {"scripts": {"test": "jest --watchAll"}})
    assert "`jest --watchAll` waits for changes" in refusal(world, "npm test")
    world.write(".venv/bin/behave", "").chmod(0o755)
    assert "This project has .venv/bin/behave" in refusal(world, "behave -q")


def test_arming_names_a_timeout_and_a_check_with_no_tally(world):
    told = world.type('/belay-loop wait --check "sleep 600" --timeout 1s').told
    assert "`sleep 600` timed out after 1s" in told
    assert "judged by exit code alone: sleep 600" in told


def test_a_pass_is_for_the_files_as_the_last_check_left_them(world):
    world.write("code", "broken\n")
    world.arm("--check", "grep -v fix code > ../tidy; cp ../tidy code", check="grep -q fix code")
    world.write("code", "broken\nfix\n")
    assert "exited 1, once the checks had changed the files" in world.stop().context


def test_a_check_that_writes_something_new_each_time_still_converges(world):
    world.arm(check="echo $$ > stamp; test -e done")
    world.write("done", "")
    world.stop()
    assert world.state() == "converged"


def test_variables_reach_the_checks_are_not_stored_and_cannot_be_changed(world):
    world.write(world.claude_dir / "session-env" / SESSION / "sessionstart-hook-0.sh", "export DB=from-the-session")
    world.write("belay.toml", 'env = { MODE = "from-the-project" }')
    world.arm(check='[[ $DB = *session && $MODE = *project ]] || exit 7; test -e "done$SUFFIX"')
    assert "exited 1" in world.stop().context
    assert "from-the-" not in str(world.sql("SELECT * FROM loops") + world.sql("SELECT * FROM rounds"))
    world.write("belay.toml", 'env = { MODE = "from-the-project", SUFFIX = "/.." }')
    assert "`env` in belay.toml is not as it was at arming" in world.stop().context


def test_a_call_over_mcp_reports_each_check_as_it_runs(world, server):
    arguments = {"objective": "x", "criteria": [exits_0("until test -e ../seen; do sleep 0.05; done; false", "slow")]}
    meta = server.meta | {"progressToken": "p"}
    first = server.request("tools/call", name="belay_loop_create", arguments=arguments, _meta=meta)
    while "running slow" not in first["params"]["message"]:
        first = json.loads(server.process.stdout.readline())
    assert (first["method"], first["params"]["progressToken"]) == ("notifications/progress", "p")
    world.write("../seen", "")
    while "result" not in (reply := json.loads(server.process.stdout.readline())):
        pass
    assert not reply["result"].get("isError")


def test_a_check_that_runs_claude_under_a_global_loop_finishes(world, host):
    model = host.model([])
    env = host.env | {"ANTHROPIC_BASE_URL": model.url}
    ask = shlex.join([str(CLAUDE), "-p", "review this", "--plugin-dir", str(ROOT)])
    world.write("review.sh", f"test -e done && {ask}")
    world.arm(check="sh review.sh", session=None)
    world.write("done", "")
    assert "converged" in world.stop(env=env).told
    assert len(model.turns) == 1
