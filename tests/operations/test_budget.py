import json
import time

import pytest

from world import OTHER_SESSION, SAMPLES, SESSION

API_KEY_SESSION = "33333333-3333-4333-8333-333333333333"


def render(world, session=SESSION, *, used=None, weekly=None, cost=None, flags=()):
    """Run the status line as Claude Code does."""
    windows = {"five_hour": used, "seven_day": weekly}
    limits = {name: {"used_percentage": pct, "resets_at": time.time() + 3600} for name, pct in windows.items() if pct}
    payload = {
        "session_id": session,
        "cwd": str(world.project),
        "rate_limits": limits,
        "cost": {"total_cost_usd": cost},
    }
    return world.belay("statusline", *flags, stdin=json.dumps(payload)).stdout


@pytest.fixture
def tokenroom(samples):
    def install(sample="single-account", **changes):
        home = samples.copy(f"tokenroom/{sample}", ".tokenroom")

        def change(state):
            state["windows"]["five_hour"] |= changes.pop("five_hour", {})
            state["windows"]["seven_day"] |= changes.pop("seven_day", {})
            state |= changes

        samples.edit(home / "accounts/a5c1d942e97/state.json", change)
        return home

    return install


@pytest.mark.parametrize(
    ("sample", "session", "left", "withheld"),
    [
        ("single-account", SESSION, 57.5, False),
        ("single-account", "unlisted", 57.5, False),
        ("single-account", None, 57.5, False),
        ("two-accounts", SESSION, 2.5, False),
        ("two-accounts", OTHER_SESSION, 88, False),
        ("two-accounts", "unlisted", None, True),
        ("two-accounts", None, None, True),
        ("one-account-two-buckets", SESSION, 97, False),
        ("one-account-two-buckets", None, 97, False),
        ("no-rate-limits-session", SESSION, 57.5, False),
        ("no-rate-limits-session", API_KEY_SESSION, None, False),
    ],
)
def test_a_session_gets_its_own_accounts_figure_or_none(world, tokenroom, sample, session, left, withheld):
    tokenroom(sample)
    budget = (world.status(session) if session else world.json("status"))["budget"]
    assert (budget["known"], budget["left_pct"], budget["withheld"]) == (left is not None, left, withheld)


def test_a_stale_figure_is_unknown_but_still_stops_new_subagents(world, tokenroom):
    tokenroom(five_hour={"used_pct": 99}, updated_at=time.time() - 1900)
    world.arm()
    assert "%" not in world.stop().context
    assert world.tool("Agent").decision == "ask"


def test_a_window_that_has_reset_says_nothing_however_fresh(world, tokenroom):
    tokenroom(five_hour={"used_pct": 99, "resets_at": time.time() - 1})
    world.arm()
    assert world.status()["budget"]["known"] is False
    assert world.tool("Agent").silent


@pytest.mark.parametrize("used", [1798916400, -1, "97", None])
def test_a_figure_that_is_no_percentage_is_unknown(world, tokenroom, used):
    tokenroom(five_hour={"used_pct": used})
    assert world.status()["budget"]["known"] is False


def test_a_low_figure_frozen_since_before_a_login_is_doubted(world, tokenroom):
    tokenroom("two-accounts", values_changed_at=time.time() - 600)
    assert world.status()["budget"]["known"] is False


@pytest.mark.parametrize("window", ["five_hour", "seven_day"])
def test_the_floor_pauses_the_loop_and_shows_the_reset(world, tokenroom, window):
    reset = time.time() + 600
    tokenroom(**{window: {"used_pct": 98, "resets_at": reset}})
    world.arm()
    stop = world.stop(env={"TZ": "UTC"})
    assert not stop.context
    assert time.strftime("%H:%M", time.gmtime(reset)) in stop.told
    assert world.state() == "paused"
    assert world.bash("git push").decision == "ask"


def test_finished_work_converges_even_at_the_floor(world):
    world.arm()
    render(world, used=99)
    world.write("done", "")
    assert "converged" in world.stop().told


def test_another_profile_with_room_keeps_the_loop_going(world, tokenroom):
    tokenroom("two-accounts")
    world.arm()
    assert "'personal' has ≈88%" in world.stop().context
    assert world.tool("Agent").silent


def test_thin_advice_names_plan_resume_only_where_tokenroom_is(world, tokenroom):
    world.arm()
    render(world, used=50)
    assert "5h: 50% left" in world.stop().context
    render(world, used=88)
    hold = world.stop().context
    assert "thin (12% left" in hold
    assert "plan_resume" not in hold
    tokenroom(five_hour={"used_pct": 88})
    assert "plan_resume" in world.stop().context


def test_a_thin_budget_stops_spawns_unless_overridden(world):
    world.arm()
    render(world, used=91)
    assert "below 10%" in world.tool("Workflow").reason
    world.configure(allow_overrides=["^Workflow$"])
    assert world.tool("Workflow").silent


def test_the_status_line_shows_the_loop_and_the_quota(world, samples):
    payload = samples.copy("tokenroom/statusline-payload.json", "payload.json").read_text()
    assert world.belay("statusline", stdin=payload).stdout == "belay: no loop · 5h 57.5% left · weekly 82% left\n"
    world.arm("--check", "true")
    world.stop()
    assert (
        "finish-the-work · 1/2 checks · 1/25 holds · 5h 57.5% left" in world.belay("statusline", stdin=payload).stdout
    )


@pytest.mark.parametrize("payload", ["", "garbage", '{"session_id": 5, "rate_limits": [], "cost": "x"}'])
def test_the_status_line_prints_one_line_whatever_it_is_given(world, payload):
    done = world.belay("statusline", stdin=payload)
    assert (done.returncode, done.stdout) == (0, "belay: no loop\n")


def test_an_earlier_status_line_runs_after_it_with_the_same_input(world):
    payload = (SAMPLES / "tokenroom/statusline-payload.json").read_text()
    assert world.belay("statusline", "--then", "cat", stdin=payload).stdout.split("\n", 1)[1] == payload


def test_max_cost_is_refused_when_nothing_reports_cost(world):
    assert "nothing reports" in world.type("/belay-loop x --check false --max-cost 5").told


@pytest.mark.parametrize("event", ["stop", "tool"])
def test_max_cost_counts_from_arming_and_ends_the_loop(world, event):
    render(world, cost=10)
    world.arm("--max-cost", "$5")
    render(world, cost=14.5)
    render(world, OTHER_SESSION, cost=1), render(world, OTHER_SESSION, cost=100)
    assert world.stop().context
    render(world, cost=15.25)
    assert "$5.25 of $5.00" in (world.stop() if event == "stop" else world.bash("ls")).told
    assert world.state() == "exhausted"


def test_max_cost_also_works_from_tokenrooms_figures(world, tokenroom, samples):
    home = tokenroom()
    world.arm("--max-cost", "1")
    samples.edit(home / "state.json", lambda state: state.update(updated_at=time.time(), session={"cost_usd": 3}))
    assert world.bash("ls").halted
