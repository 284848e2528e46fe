"""Pausing, resuming and arming again."""

import json

import pytest

from server import Server
from world import OTHER_SESSION, SESSION


def spend(world, dollars):
    payload = {"session_id": SESSION, "cwd": str(world.project), "cost": {"total_cost_usd": dollars}}
    assert world.belay("statusline", stdin=json.dumps(payload)).returncode == 0


def test_a_resume_refills_the_counts_and_keeps_the_totals(world):
    spend(world, 0)
    world.arm("--max-holds", "2")
    spend(world, 1.5)
    for _ in range(3):
        world.stop()
    world.type("/belay-resume")
    assert (world.status()["counters"]["continuations"], world.status()["loop"]["cost"]) == (0, 0)
    world.write("done", "")
    assert "converged after 2 holds" in world.stop().told
    report = world.json("report")
    assert (report["holds"], report["cost"]) == (2, 1.5)


def test_another_sessions_agent_cannot_lift_the_users_pause(world):
    slug = world.arm()["goal"]["slug"]
    world.type("/belay-pause")
    with Server(world, OTHER_SESSION) as other:
        assert "another session" in other.call("belay_loop_resume", goal=slug)["error"]
    assert world.state() == "paused"


def test_the_agents_question_does_not_replace_the_users_pause(world, server):
    world.arm()
    world.type("/belay-pause")
    server.call("belay_loop_pause", question="may I go on?")
    assert world.status()["loop"]["cause"] == "user"


def test_arming_again_keeps_every_flag(world):
    flags = ["--allow-test-edits", "--unattended", "--review", "--allow-passing", "--allow", "^make deploy$"]
    slug = world.arm(*flags, "--max-time", "2h", "--max-holds", "7")["goal"]["slug"]
    stored = "SELECT json_extract(record, '$.spec') FROM loops"
    before = world.sql(stored)
    world.type("/belay-disarm")
    world.type(f"/belay-loop --goal {slug}")
    assert (world.state(), world.sql(stored)) == ("active", before)
    assert world.status()["loop"]["tests_protected"] is False


def test_resuming_a_converged_loop_says_that_it_converged(world):
    world.arm()
    world.write("done", "")
    world.stop()
    told = world.type("/belay-resume").told
    assert "is converged" in told
    assert "/belay-loop --goal finish-the-work" in told


@pytest.mark.parametrize("typed", ["look at the cache", "finish-the-work look at the cache"])
def test_text_that_names_no_loop_is_a_hint(world, typed):
    world.arm()
    world.type("/belay-pause")
    assert "Their hint: look at the cache" in world.type(f"/belay-resume {typed}").context


def test_status_changes_nothing_even_when_a_session_has_crashed(world):
    with world.start("sleep", "60") as host:
        world.hook("session-start", source="startup", env={"CLAUDE_PID": host.pid})
        world.arm()
        host.kill()
    tables = [name for (name,) in world.sql("SELECT name FROM sqlite_master WHERE type = 'table'")]
    before = [world.sql(f"SELECT * FROM {table}") for table in tables]
    assert (world.state(), world.status()["gate"]["on"]) == ("parked", False)
    assert [world.sql(f"SELECT * FROM {table}") for table in tables] == before


def test_an_approval_expires_after_a_day(world):
    world.arm("--unattended")
    world.bash("git push")
    world.type("/belay-approve 1")
    world.sql("UPDATE requests SET at = at - 86401")
    assert world.bash("git push").decision == "deny"


@pytest.mark.parametrize(
    ("objective", "slug"),
    [("修复购物车的测试", "修复购物车的测试"), ("Почини тесты корзины", "почини-тесты-корзины"), ("42", "loop-42")],
)
def test_an_objective_in_any_script_gives_a_usable_slug(world, objective, slug):
    assert world.arm(objective=objective)["goal"]["slug"] == slug
    assert "paused" in world.type(f"/belay-pause {slug}").told


@pytest.mark.parametrize("typed", ["back after lunch", "finish-the-work back after lunch"])
def test_words_after_a_pause_are_its_note(world, typed):
    world.arm()
    world.type(f"/belay-pause {typed}")
    assert (world.state(), world.status()["loop"]["note"]) == ("paused", "back after lunch")
