import json

import pytest

from server import exits_0
from world import OTHER_SESSION, SESSION

AGENT = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": SESSION}


def refusal(world, *flags, **options):
    done = world.belay("loop", "create", *flags, **options)
    assert done.returncode in (1, 2)
    assert world.json("loop", "list")["loops"] == []
    return json.loads(done.stdout) | {"exit": done.returncode}


def create(world, *flags):
    return refusal(world, "--objective", "x", "--session-id", SESSION, *flags)


def test_one_slash_command_arms_a_loop_and_starts_the_turn(world):
    reply = world.type('/belay-loop make the cart tests pass --check "echo broken; false" --constraint "no new deps"')
    assert not reply.halted
    assert "armed make-the-cart-tests-pass" in reply.told
    for part in ("make the cart tests pass", "no new deps", "| broken"):
        assert part in reply.context
    assert world.state() == "active"


@pytest.mark.parametrize(
    "objective",
    [
        'it\'s "half" done [really] {x} $(touch ran) `touch ran` 😀 ; -- DROP TABLE loops',
        "two\nlines\twith a tab and a \\ backslash",
        "make `ruff format --check` pass and add a --verbose flag",
    ],
)
def test_an_objective_is_stored_exactly_and_never_run(world, objective):
    world.type(f"/belay-loop {objective} --check false")
    world.stop()
    assert world.status()["goal"]["objective"] == objective
    assert not (world.project / "ran").exists()


@pytest.mark.parametrize(
    "flags",
    [
        '--check "test -e done"',
        "--check='test -e done'",
        "--check “test -e done”",
        "—check `test -e done`",
        '\n  --check "test -e done"\n',
    ],
)
def test_flags_work_as_people_type_and_paste_them(world, flags):
    world.type(f"/belay-loop finish {flags}")
    assert world.status()["goal"]["unmet"] == ["c1: test -e done"]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "needs an objective"),
        ("x --check pytest -q", "needs quotes"),
        ('x --check "pytest', "quot"),
        ("x --check", "needs a value"),
        ("x --chek false", "Write --check"),
        ("x --check false --max-holds many", "--max-holds cannot be 'many'"),
        ("x --check false --max-time soon", "--max-time cannot be 'soon'"),
        ("x --check false --wat", "the flags are"),
    ],
)
def test_a_mistyped_command_names_the_cause_and_never_reaches_the_model(world, typed, cause):
    reply = world.type(f"/belay-loop {typed}")
    assert reply.halted
    assert cause in reply.told
    assert world.status()["goal"] is None


def test_with_no_session_it_refuses_and_holds_no_bystander(world):
    assert refusal(world, "--objective", "x", "--check", "false")["step"] == "scope"
    assert world.stop().silent


def test_a_global_loop_takes_no_session(world):
    assert create(world, "--check", "false", "--scope", "global")["step"] == "scope"


def test_a_malformed_check_is_refused_by_field(world):
    criterion = exits_0("true") | {"assert": {"op": "about", "value": 1}}
    reply = create(world, "--criteria", json.dumps([exits_0("true"), criterion]))
    assert (reply["exit"], reply["step"]) == (1, "create")
    assert "criteria[1].assert.op" in reply["error"]


def test_invalid_json_is_bad_usage(world):
    assert create(world, "--criteria", "[{")["exit"] == 2


def test_a_command_that_is_not_found_is_refused(world):
    assert "pytets: not found" in create(world, "--check", "pytets -q")["error"]


@pytest.mark.parametrize(
    "probe",
    [
        {"kind": "command", "run": "touch ran; git push ../nowhere.git"},
        {"kind": "mcp", "connector": "chat", "tool": "send_message"},
    ],
)
def test_a_check_that_the_gate_would_stop_is_refused_unrun(world, probe):
    criteria = [{"description": "it works", "probe": probe, "assert": {"op": "exists"}}]
    assert "the gate stops" in create(world, "--criteria", json.dumps(criteria))["error"]
    assert not (world.project / "ran").exists()


def test_an_oversized_request_is_refused(world):
    assert "64 KB" in create(world, "--check", "false", "--constraint", "x" * 70_000)["error"]


def test_the_specs_own_example_means_that_the_command_exits_0(world, server):
    probe = {"kind": "command", "command": "echo ran; test -e done"}
    criteria = [{"description": "tests green", "probe": probe, "assert": {"op": "eq", "value": 0}}]
    assert server.call("belay_loop_create", objective="ship the widget", criteria=criteria)["ok"]
    assert world.stop().context
    world.write("done", "")
    assert "converged" in world.stop().told


def test_a_timeout_fails_the_check(world):
    reply = world.arm("--timeout", "1s", check="sleep 30")
    assert reply["goal"]["checks"][0]["outcome"] == "timeout"


def test_belay_toml_supplies_the_checks_and_runs_nothing_before_arming(world):
    world.write("belay.toml", 'checks = ["touch ../ran; false"]\nask_patterns = ["make\\\\s+seed"]\n')
    world.hook("session-start", source="startup")
    world.type("/belay-status")
    assert not (world.root / "ran").exists()
    assert "✗ touch ../ran; false" in world.type("/belay-loop finish").told
    world.write("belay.toml", 'checks = ["true"]\n')
    assert world.stop().context
    assert world.bash("make seed").decision == "ask"


def test_a_converged_loop_can_be_armed_again(world):
    slug = world.arm()["goal"]["slug"]
    done = world.write("done", "")
    world.stop()
    done.unlink()
    assert f"armed {slug}" in world.type(f"/belay-loop --goal {slug}").told
    assert "hold 1 of" in world.stop().context


def test_a_new_loop_replaces_the_sessions_last_and_says_so(world):
    world.arm()
    assert "replaces the loop finish-the-work," in world.type("/belay-loop finish the work --check false").told
    states = {loop["slug"]: loop["status"] for loop in world.json("loop", "list")["loops"]}
    assert states == {"finish-the-work": "disarmed", "finish-the-work-2": "active"}


def test_an_agent_whose_call_the_user_has_not_seen_cannot_touch_a_loop(world, server):
    slug = world.arm(session=OTHER_SESSION)["goal"]["slug"]
    replacement = {"objective": "x", "criteria": [exits_0("true")], "session_id": OTHER_SESSION}
    replies = [
        server.call("belay_loop_disarm", goal=slug),
        server.call("belay_loop_pause", goal=slug),
        server.call("belay_loop_create", goal=slug),
        server.call("belay_loop_create", **replacement),
        world.json("loop", "disarm", slug, **AGENT),
        world.json("loop", "create", "--objective", "x", "--check", "true", "--allow-test-edits", **AGENT),
    ]
    assert [reply["ok"] for reply in replies] == [False] * 6
    assert world.state(OTHER_SESSION) == "active"


def test_the_agent_cannot_refill_an_ended_loop_after_the_gate_has_gone(world, server):
    slug = world.arm("--max-holds", "1")["goal"]["slug"]
    world.stop(), world.stop(), world.type("hmm")
    assert "/belay-resume" in server.call("belay_loop_resume", goal=slug)["error"]
    assert "only the user" in server.call("belay_loop_create", goal=slug)["error"]
    assert world.state() == "exhausted"


@pytest.mark.parametrize(("mode", "warned"), [("default", True), ("acceptEdits", True), ("bypassPermissions", False)])
def test_unattended_warns_if_claude_code_itself_will_prompt(world, mode, warned):
    reply = world.type("/belay-loop x --check false --unattended", permission_mode=mode)
    assert ("Before you leave, switch" in reply.told) == warned


def test_claudes_agent_cannot_arm_a_session_that_is_not_its_own_but_another_client_can(world, server):
    arguments = {"objective": "x", "criteria": [exits_0("false")], "session_id": OTHER_SESSION}
    assert "Leave it out" in server.call("belay_loop_create", **arguments)["error"]
    server.meta = {}
    assert server.call("belay_loop_create", **arguments)["ok"]
    assert world.stop(OTHER_SESSION).context


@pytest.mark.parametrize("cwd", ["nowhere", "a\0b", "x" * 5000])
def test_a_folder_that_is_not_there_is_refused(server, cwd):
    assert (
        "there is no folder"
        in server.call("belay_loop_create", objective="x", criteria=[exits_0("true")], cwd=cwd)["error"]
    )


def test_arming_again_takes_a_new_timeout(world):
    world.arm(check="test -e slow && sleep 30")
    world.write("slow", "")
    assert "timed out after 1s" in world.type("/belay-loop --goal finish-the-work --timeout 1s").told


def test_asking_for_help_arms_nothing(world):
    reply = world.type("/belay-loop --help")
    assert (reply.halted, "--max-time" in reply.told) == (True, True)
    assert world.stop().silent


def test_a_check_of_a_program_that_is_yet_to_be_written_gets_a_way_to_arm_it(world):
    assert "test -x ./new &&" in world.type('/belay-loop write it --check "./new --selftest"').told
    assert "armed write-it" in world.type('/belay-loop write it --check "test -x ./new && ./new --selftest"').told


def test_status_shows_a_loop_by_name_from_anywhere(world):
    world.arm()
    assert "finish-the-work is active" in world.belay("status", "finish-the-work", cwd=world.home).stdout
    assert "finish-the-work is active" in world.type("/belay-status finish-the-work", "another").told


def test_a_missing_folder_is_not_taken_for_a_program_to_write(world):
    check = exits_0("true")
    check["probe"]["cwd"] = "gone"
    told = world.type(f"/belay-loop x --criteria '{json.dumps([check])}'").told
    assert ("cannot enter" in told, "test -x" in told) == (True, False)


def test_a_belay_folder_that_a_cd_would_hide_is_refused(world):
    arming = ("loop", "create", "--objective", "x", "--check", "false", "--scope", "global")
    assert "not an absolute path" in world.json(*arming, BELAY_DIR="state")["error"]
