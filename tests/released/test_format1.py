"""What release 0.1.0 stored opens whole."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from released import golden
from released.format1 import LOOPS, SESSIONS, places, read_back
from released.scenarios import CART, CART_TEST, FIXED_CART, WEAKENED_TEST
from server import Server, exits_0
from world import ROOT

# Places that differ on purpose, as patterns over format1.STEP.KEY.KEY.
EXCUSED = ()
MID_RUN = pytest.mark.parametrize(("slug", "folder"), [("in-git", "shop"), ("without-git", "plain")])


def stop(world, slug, folder):
    return world.stop(SESSIONS[slug], cwd=str(world.project / folder))


def bash(world, command, slug, folder):
    return world.bash(command, SESSIONS[slug], cwd=str(world.project / folder))


def states(world):
    return {row["slug"]: row["status"] for row in world.json("loop", "list")["loops"] if row["engine"] == "embedded"}


def test_every_loop_round_request_and_log_row_reads_as_it_did(world, format1):
    now = golden.normalised(dict(read_back(world)), places(world))
    assert golden.differences(format1.replies, now, "format1", EXCUSED) == []
    assert states(world) == LOOPS


@MID_RUN
def test_a_loop_in_mid_run_is_held_and_gated_and_converges(world, format1, slug, folder):
    assert bash(world, "git push --force", slug, folder).decision == ("deny" if slug == "in-git" else "ask")
    holds = world.status(SESSIONS[slug])["counters"]["continuations"]
    assert "test_total" in stop(world, slug, folder).context
    assert world.status(SESSIONS[slug])["counters"]["continuations"] == holds + 1
    world.write(f"{folder}/cart.py", FIXED_CART)
    assert not stop(world, slug, folder).context
    assert states(world)[slug] == "converged"


@MID_RUN
def test_its_tests_are_still_protected_and_can_be_put_back(world, format1, slug, folder):
    world.write(f"{folder}/cart.py", CART)
    test = world.write(f"{folder}/test_cart.py", WEAKENED_TEST)
    assert "test_cart" in stop(world, slug, folder).context
    assert states(world)[slug] == "active"
    world.belay("restore", "test_cart.py", cwd=format1.folder(folder))
    assert test.read_text() == CART_TEST


def test_it_can_be_armed_again_with_a_commit(world, format1):
    shop = format1.folder("shop")
    armed = world.json("loop", "create", "--goal", "in-git", "--commit", "--session-id", SESSIONS["in-git"], cwd=shop)
    assert armed["ok"], armed
    world.write("shop/cart.py", FIXED_CART)
    assert "committed as" in stop(world, "in-git", "shop").told


def test_the_snapshot_still_brings_the_tree_back(world, format1):
    shop = format1.folder("shop")
    notes = (shop / "notes.txt").read_text()
    (shop / "notes.txt").unlink()
    command = world.json("report", "in-git")["restore"]
    done = world.run("sh", "-c", command, cwd=shop, PATH=f"{ROOT}/bin:{world.env['PATH']}")
    assert done.returncode == 0, done.stderr
    assert ((shop / "cart.py").read_text(), (shop / "notes.txt").read_text()) == (CART, notes)


def test_the_queue_keeps_what_waits_what_is_approved_and_what_was_used(world, format1):
    waiting = world.json("approve", cwd=format1.folder("shop"))["requests"]
    assert [(request["id"], request["action"]) for request in waiting] == [(1, "git push")]
    commands = ("npm publish", "npm publish", "git push --tags", "make ship")
    denied = [bash(world, command, "in-git", "shop").decision == "deny" for command in commands]
    assert denied == [False, True, True, True]


def test_a_global_loop_still_holds_a_new_session_in_its_folder(world, format1):
    docs = format1.folder("docs")
    reply = world.stop(cwd=str(docs), env={"CLAUDE_PROJECT_DIR": docs})
    assert "test -e done" in reply.context


def test_an_ended_loop_gates_until_the_user_types(world, format1):
    assert bash(world, "git push", "stalled", "stalled").decision == "ask"
    world.type("thanks", SESSIONS["stalled"])
    assert bash(world, "git push", "stalled", "stalled").silent


@pytest.mark.parametrize("slug", ["paused", "stalled", "exhausted"])
def test_the_user_can_resume_a_loop(world, format1, slug):
    world.type("/belay-resume", SESSIONS[slug], cwd=str(format1.folder(slug)))
    assert "test -e done" in stop(world, slug, slug).context


def test_a_parked_loop_comes_back_with_its_session(world, format1):
    world.hook("session-start", SESSIONS["parked"], source="resume", cwd=str(format1.folder("parked")))
    assert "test -e done" in stop(world, "parked", "parked").context


def test_a_loop_that_needs_review_can_be_accepted(world, format1):
    assert world.json("approve", "needs-review")["status"] == "converged"


def test_a_keyoku_loop_keeps_its_count(world, format1):
    assert world.status(SESSIONS["keyoku"])["counters"]["continuations"] == 1
    assert world.stop(SESSIONS["keyoku"]).context


def test_a_draft_keeps_the_users_flags(world, format1):
    assert world.bash("git push", SESSIONS["draft"]).decision == "deny"
    world.hook("session-start", SESSIONS["draft"], source="compact")
    with Server(world, SESSIONS["draft"]) as server:
        status = server.call("belay_loop_create", objective="tidy", criteria=[exits_0("false")])["status"]
    assert (status["goal"]["objective"], status["counters"]["max"]) == ("tidy up", 3)


def test_several_processes_may_arrive_at_once(world, format1):
    arrivals = [
        lambda: bool(stop(world, "in-git", "shop").context),
        lambda: bash(world, "git push", "without-git", "plain").decision == "ask",
        lambda: states(world) == LOOPS,
        lambda: states(world) == LOOPS,
    ]
    with ThreadPoolExecutor(len(arrivals)) as pool:
        assert list(pool.map(lambda arrive: arrive(), arrivals)) == [True] * len(arrivals)
    assert len(world.json("report", "in-git")["rounds"]) == len(format1.replies["report in-git"]["rounds"]) + 1
    assert world.sql("PRAGMA integrity_check") == [("ok",)]


def test_once_it_has_a_checkpoint_what_the_agent_deletes_is_saved_first(world, format1):
    stop(world, "in-git", "shop")
    notes = world.write("shop/late-notes.txt", "written after the round")
    assert bash(world, "rm late-notes.txt", "in-git", "shop").silent
    notes.unlink()
    offer = world.belay("restore", "late-notes.txt", "--goal", "in-git", cwd=notes.parent).stderr
    assert "Another checkpoint has it" in offer
