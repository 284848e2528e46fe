import json
import shutil

import pytest

from server import exits_0
from world import OTHER_SESSION, SESSION


def low_quota(world):
    limits = {"five_hour": {"used_percentage": 99}}
    world.belay("statusline", stdin=json.dumps({"session_id": SESSION, "rate_limits": limits}))


# The spec's Stop table: how to get to the row, its kind, and whether it holds, tells the user and gates.
ROWS = {
    "2 absent": (lambda w, k: shutil.rmtree(k.home), "keyoku-absent", ""),
    "2 paused": (lambda w, k: (k.home / "paused").touch(), "paused", ""),
    "3 no focus": (lambda w, k: (k.home / "focus.json").unlink(), "no-focus", ""),
    "3 torn focus": (lambda w, k: (k.home / "focus.json").write_text('{"goal'), "no-focus", ""),
    "3 goal gone": (lambda w, k: k.set_focus(goalId="goal_gone"), "goal-missing", ""),
    "4 session": (lambda w, k: k.set_focus(sessionId=OTHER_SESSION), "scope-mismatch", ""),
    "4 above": (lambda w, k: k.set_focus(sessionId=None, cwd=str(w.project / "sub")), "scope-mismatch", ""),
    "4 prefix": (lambda w, k: k.set_focus(sessionId=None, cwd=str(w.project)[:-1]), "scope-mismatch", ""),
    "5": (lambda w, k: w.belay("loop", "pause", "ship-the-widget"), "loop-paused", "tells gates"),
    "6": (lambda w, k: k.set_goal(status="converged"), "converged", "tells"),
    "7 blocked": (lambda w, k: k.set_goal(status="blocked"), "goal-blocked", ""),
    "7 abandoned": (lambda w, k: k.set_goal(status="abandoned"), "goal-abandoned", ""),
    "8": (lambda w, k: k.set_goal(autonomy="approve"), "not-autonomous", ""),
    "9": (lambda w, k: k.set_goal(usedIterations=10), "iterations-exhausted", "tells gates"),
    "10": (lambda w, k: low_quota(w), "budget-floor", "tells gates"),
    "11": (lambda w, k: k.assess(["c1"], 3700), "stale-block", "holds tells gates"),
    "11 unrecorded": (lambda w, k: k.set_goal(lastAssessedAt=k.samples.ago(0)), "unmet-unknown", "holds tells gates"),
    "12": (lambda w, k: (k.assess(["c1"], 3700), w.stop()), "stale-spent", "tells gates"),
    "13": (lambda w, k: k.assess([]), "nothing-unmet", "gates"),
    "14": (lambda w, k: (w.configure(max_continuations=1), w.stop()), "continuations-exhausted", "tells gates"),
    "15": (lambda w, k: None, "block", "holds tells gates"),
    "15 below": (lambda w, k: k.set_focus(sessionId=None, cwd=str(w.root)), "block", "holds tells gates"),
}


@pytest.mark.parametrize("row", ROWS)
def test_the_stop_table(world, keyoku, row):
    arrange, kind, effects = ROWS[row]
    arrange(world, keyoku)
    assert world.status()["verdict"]["kind"] == kind
    stop = world.stop(stop_hook_active=True)
    seen = {"holds": stop.context, "tells": stop.told, "gates": world.bash("git push").decision}
    assert " ".join(effect for effect, happened in seen.items() if happened) == effects


def test_a_goal_focused_by_hand_is_held_on_its_unmet_criteria_and_its_files_are_only_read(world, keyoku):
    with keyoku.observations.open("a") as file:
        file.write('{"goalId": "torn')
    before = {path: path.read_bytes() for path in keyoku.home.rglob("*.json*")}
    world.hook("session-start", source="startup")
    hold = world.stop().context
    assert "c1: tests green; c2: health endpoint reports ok\n" in hold
    assert "do not touch the billing module" in hold
    assert {path: path.read_bytes() for path in keyoku.home.rglob("*.json*")} == before
    assert keyoku.calls() == []
    assert not any(b"example-not-a-secret" in path.read_bytes() for path in world.belay_dir.glob("belay.db*"))


def test_an_embedded_loop_comes_before_the_focus(world, keyoku):
    world.arm()
    assert "test -e done" in world.stop().context


def test_resuming_asks_for_a_fresh_assessment_again(world, keyoku, server):
    keyoku.assess(["c1"], 3700)
    assert [bool(world.stop().context) for _ in range(2)] == [True, False]
    assert not server.call("belay_loop_resume", goal="ship-the-widget")["ok"]
    server.call("belay_loop_pause", goal="ship-the-widget")
    server.call("belay_loop_resume", goal="ship-the-widget")
    assert "goal_assess" in world.stop().context


def test_unreadable_goals_let_the_agent_stop_keep_the_gate_and_tell_the_user(world, keyoku):
    (keyoku.home / "goals.json").write_text("[{")
    stop = world.stop()
    assert not stop.context
    assert "goals.json" in stop.told
    assert world.bash("git push").decision == "ask"


def test_the_gate_outlasts_the_focus_that_keyoku_drops_on_convergence(world, keyoku):
    world.tool("mcp__keyoku__goal_assess", goal="ship-the-widget")
    keyoku.set_goal(status="converged")
    (keyoku.home / "focus.json").unlink()
    assert not world.stop().context
    assert world.bash("git push").decision == "ask"
    world.type("well done")
    assert world.bash("git push").silent


def test_an_inline_goal_is_created_and_focused_through_keyoku(world, keyoku, server):
    world.configure(engine="keyoku")
    example = {
        "description": "green",
        "probe": {"kind": "command", "command": "npm test"},
        "assert": {"op": "eq", "value": 0},
    }
    reply = server.call("belay_loop_create", objective="fix the build", criteria=[example])
    assert [step["step"] for step in reply["steps"]] == ["create", "focus", "arm"]
    assert (reply["goal"]["maxIterations"], reply["status"]["verdict"]["kind"]) == (10, "stale-block")
    goal = keyoku.goal("fix-the-build")
    assert goal["autonomy"] == "autonomous"
    assert goal["criteria"] == [exits_0("npm test", "green") | {"id": "c1"}]
    assert (keyoku.focus()["sessionId"], keyoku.focus()["cwd"]) == (SESSION, str(world.project))
    assert "ship-the-widget is no longer focused" in reply["warnings"][0]


def test_a_check_flag_is_always_embedded(world, keyoku):
    world.configure(engine="keyoku")
    world.type("/belay-loop x --check false")
    assert (world.status()["goal"]["engine"], keyoku.calls()) == ("embedded", [])


def create(world, *flags):
    return world.json("loop", "create", "--session-id", SESSION, *flags)


def test_a_goal_becomes_autonomous_only_when_confirmed_and_is_never_unblocked(world, keyoku):
    assert create(world, "raise-coverage-to-90")["step"] == "autonomy"
    assert (
        create(world, "remove-all-type-errors", "--confirm-autonomous", "--max-iterations", "99")["step"] == "resolve"
    )
    assert create(world, "--goal", "no-such-goal")["step"] == "resolve"
    assert keyoku.calls() == []
    assert create(world, "--goal", "raise-coverage-to-90", "--confirm-autonomous")["ok"]
    assert keyoku.goal("raise-coverage-to-90")["autonomy"] == "autonomous"


@pytest.mark.parametrize(
    ("env", "iterations", "step", "said"),
    [
        ({"SCHEMA_ERRORS": "text"}, 5000, "create", "at most 1000"),
        ({"SCHEMA_ERRORS": "rpc"}, 5000, "create", "at most 1000"),
        ({"FAIL": "goal_create"}, 5, "create", "the store is busy"),
        ({"FAIL": "goal_focus"}, 5, "focus", "exists in keyoku, but is neither focused nor armed"),
        ({"HANG": "goal_create"}, 5, "create", "goal_create failed"),
    ],
)
def test_a_create_that_fails_names_the_step_and_what_is_left(world, keyoku, env, iterations, step, said):
    world.configure(engine="keyoku", keyoku_call_timeout_ms=3000)
    keyoku.register(**env)
    criteria = json.dumps([exits_0("true")])
    reply = create(world, "--objective", "new", "--criteria", criteria, "--max-iterations", iterations)
    assert (reply["ok"], reply["step"]) == (False, step)
    assert said in reply["error"]
    assert [done["step"] for done in reply["steps"]] == ["create"] * (step == "focus")
    assert keyoku.focus()["goalSlug"] == "ship-the-widget"


def test_without_a_registered_server_it_says_so(world, keyoku):
    (world.claude_dir / ".claude.json").unlink()
    assert create(world, "write-the-changelog")["step"] == "spawn"


def test_disarm_unfocuses_only_its_own_goal(world, keyoku):
    assert world.json("loop", "disarm", "write-the-changelog")["unfocused"] is False
    assert keyoku.focus()
    world.stop()
    assert "disarmed" in world.type("/belay-disarm").told
    assert (keyoku.focus(), keyoku.calls()) == (None, ["goal_unfocus"])
    assert world.bash("git push").silent


def test_the_list_has_the_goals_that_matter_focused_first(world, keyoku):
    rows = [(row["slug"], row["focused"], row["stale_converged"]) for row in world.json("loop", "list")["loops"]]
    assert rows == [
        ("ship-the-widget", True, False),
        ("write-the-changelog", False, False),
        ("fix-flaky-login-test", False, True),
    ]


def test_an_agent_does_not_leave_an_unpinned_goal_by_changing_folder(world, keyoku):
    keyoku.set_focus(sessionId=None)
    world.bash("cd ..")
    assert world.bash("git -C project push", cwd=str(world.root)).decision == "ask"
