"""Answering what the gate queued. The commands are never run."""

import pytest

from world import OTHER_SESSION


@pytest.fixture
def queued(world):
    world.arm("--unattended")
    for branch in "abc":
        world.bash(f"git push origin {branch}")


def waiting(world, **options):
    return [request["action"] for request in world.json("approve", **options)["requests"]]


def test_several_are_approved_at_once_or_none_is(world, queued):
    assert "nothing waits under the name '9'" in world.type("/belay-approve 1 9").told
    assert len(waiting(world)) == 3
    headline = world.type("/belay-approve 1, 2").told.splitlines()[0]
    assert "git push origin a" in headline
    assert "git push origin b" in headline
    assert [world.bash(f"git push origin {branch}").decision for branch in "abc"] == [None, None, "deny"]


def test_a_rejected_call_leaves_the_list_and_is_not_queued_again(world, queued):
    world.type("/belay-approve 2")
    assert "rejected" in world.type("/belay-reject 1 2").told
    assert "The user rejected this as request 2" in world.bash("git push origin b").reason
    assert waiting(world) == ["git push origin c"]
    assert world.json("approve", "1")["request"]["state"] == "approved"
    assert world.bash("git push origin a").silent


def test_the_agent_cannot_reject(world, queued):
    assert "takes a request off your list" in world.bash("belay reject 1").reason


def test_an_approval_covers_the_script_as_it_was_shown(world):
    world.write("package.json", {"version": "1", "scripts": {"release": "git push --tags && npm publish"}})
    world.arm("--unattended")
    world.bash("npm run release")
    [request] = world.json("approve")["requests"]
    assert "`git push --tags`" in request["reason"]
    assert "`npm publish`" in request["reason"]
    world.type("/belay-approve 1")

    world.write("package.json", {"version": "1", "scripts": {"release": "git push --force && npm publish"}})
    assert "queued as request 2" in world.bash("npm run release").reason
    assert "approved one run" not in world.stop().context
    assert "out of date" in world.type("/belay-approve 1").told

    world.type("/belay-approve 2")
    world.write("package.json", {"version": "2", "scripts": {"release": "git push --force && npm publish"}})
    assert world.bash("npm run release").silent


def test_an_approval_covers_the_sql_file_as_it_was(world):
    world.write("tidy.sql", "DELETE FROM drafts;")
    world.arm("--unattended")
    world.bash("psql shop -f tidy.sql")
    world.type("/belay-approve 1")
    world.write("tidy.sql", "DELETE FROM orders;")
    assert world.bash("psql shop -f tidy.sql").decision == "deny"


def test_an_approval_expires_after_a_day(world, queued):
    world.type("/belay-approve 1")
    world.sql("UPDATE requests SET at = at - 86401")
    assert world.bash("git push origin a").decision == "deny"


def test_another_worktrees_requests_are_counted_apart(world):
    world.git("init")
    world.git("commit", "--allow-empty", "-m", "first")
    world.git("worktree", "add", ".claude/worktrees/other")
    other = world.project / ".claude/worktrees/other"
    world.arm("--unattended")
    world.arm("--unattended", session=OTHER_SESSION, objective="other work", cwd=other)
    world.bash("git push origin here")
    world.bash("git push origin there", session=OTHER_SESSION, cwd=str(other))
    assert waiting(world) == ["git push origin here"]
    assert waiting(world, cwd=other) == ["git push origin there"]
    told = world.type("/belay-approve").told
    assert f"1 item in {other}" in told
    assert "origin there" not in told


def test_a_bare_approve_accepts_no_review(world):
    world.write("tests/test_a.py", "def test_a():\n    assert False\n")
    world.arm(check="python -m pytest -q")
    world.write("tests/test_a.py", "def test_a():\n    pass\n")
    while world.stop().context:
        pass
    assert "finish-the-work" in world.type("/belay-approve").told
    assert world.state() == "needs-review"


def test_allow_frees_a_command_for_one_loop_and_only_the_user_can_give_it(world):
    world.arm("--allow", "^git push origin wip$")
    assert world.bash("git push origin wip").silent
    assert world.bash("git push origin main").decision == "ask"
    world.arm(objective="other work")
    assert world.bash("git push origin wip").decision == "ask"
    create = ("loop", "create", "--objective", "a", "--check", "false", "--scope", "global", "--allow")
    assert "only the user" in world.json(*create, "git push", CLAUDECODE="1")["error"]
    assert "not a regular expression" in world.json(*create, "(git")["error"]
