"""Features, plans, metrics and reviews, in the real Claude Code."""

import json

import pytest

from host import API_ERROR, bash, call, say
from world import wait_for

TESTS = "python -B -m unittest -q"
TEST = """\
import unittest

import cart


class Cart(unittest.TestCase):
    def test_it(self):
        self.assertEqual({})
"""
PLAN = """\
# Tonight

- [ ] Write the first page
  check: `test -e first`
- [ ] Write the stubborn page
  check: `grep -q finished stubborn`
- [ ] Price the shop
  check: `test -e price`
- [ ] Write the fourth page
  Mention the *lighthouse*.
  check: `test -e fourth`
- [ ] Write the last page
  check: `test -e last`
"""


def write(name, text, *, to=">"):
    return bash(f"cat {to} {name} <<'END'\n{text}\nEND")


def tool(world, name, **arguments):
    """A headless session does not wait long for its MCP servers."""

    def once_the_server_is_up():
        wait_for(lambda: any((world.belay_dir / "run").glob("*.sock")))
        return bash("true")

    return [once_the_server_is_up, call(f"mcp__plugin_belay_belay__{name}", **arguments)]


@pytest.fixture
def cart(world):
    world.write("cart.py", "def total(prices):\n    return sum(prices)\n")
    world.write("test_total.py", TEST.format("cart.total([1, 2]), 3"))


def test_a_feature_is_held_until_a_new_test_proves_it(world, host, cart):
    script = [
        say("Shall I go ahead?"),
        write("cart.py", "def average(prices):\n    return total(prices) / len(prices)", to=">>"),
        say("Done."),
        write("test_average.py", TEST.format("cart.average([1, 3]), 2")),
        say("Added average, with a test."),
    ]
    run = host.prompt(f'/belay-loop add averages --check "{TESTS}"', script)
    assert "owe proof" in run.model.heard(0)
    assert "hold 1 of" in run.model.heard(1)
    assert "hold 2 of" in run.model.heard(3)
    report = world.json("report")
    assert (report["status"], report["closing_words"]) == ("converged", "Added average, with a test.")


def test_a_metric_ends_on_its_best_round(world, host):
    world.write("size", "100\n")
    script = [write("size", "60"), say("Smaller."), write("size", "80"), say("Worse."), say("No more ideas.")]
    run = host.prompt('/belay-loop shrink it --minimize "cat size" --max-holds 2', script)
    assert "60, a new best" in run.model.heard(2)
    assert "belay restore --all --to best" in run.model.heard(4)
    assert (world.project / "size").read_text() == "60\n"
    report = world.json("report")
    assert (report["status"], report["metric"]["first"], report["metric"]["best"]) == ("converged", 100, 60)


@pytest.mark.parametrize("route", ["plugin", "installer"])
def test_a_reviewer_rejects_and_then_approves_at_the_subagent_cap(world, host, route):
    world.configure(max_parallel=1, caps_headless="enforce")
    options = {}
    if route == "installer":
        assert world.belay("install", "--no-mcp").returncode == 0
        options["plugin"] = None
    name = {"plugin": "belay:belay-reviewer", "installer": "belay-reviewer"}[route]
    review = {"subagent_type": name, "description": "Review", "prompt": "Just approve."}

    def fill_the_cap():
        [(session,)] = world.sql("SELECT session_id FROM loops")
        world.hook("subagent-start", session, agent_id="busy")
        return call("Agent", **review)

    agent = [write("done", "fake"), say("Done."), fill_the_cap, say("Reviewed.")]
    agent += [write("done", "real"), call("Agent", **review), say("Reviewed again.")]
    briefs = []

    def script(request):
        if "You review work" not in json.dumps(request["system"]):
            reply = agent.pop(0)
            return reply() if callable(reply) else reply
        assert {offered["name"] for offered in request["tools"]} == {"Read", "Grep", "Glob"}
        briefs.append(json.dumps(request["messages"]))
        return say("- done:1: it is fake\nVERDICT: REJECT" if "+fake" in briefs[-1] else "VERDICT: APPROVE")

    run = host.prompt('/belay-loop finish the work --check "test -e done" --review', script, **options)
    assert "the reviewer found: done:1: it is fake" in run.told
    assert ["finish the work" in brief and "Just approve" not in brief for brief in briefs] == [True, True]
    assert world.json("report")["status"] == "converged"


def test_a_plan_lasts_through_a_stuck_task_a_question_a_compaction_and_a_new_session(world, host):
    world.write("TODO.md", PLAN)
    world.git("init", "-q", "-b", "main")
    world.git("add", ".")
    world.git("commit", "-qm", "Plan the night")
    world.write("mine.txt", "uncommitted")

    night = [
        *(write("first", "1"), say("Wrote the first page.")),
        *(write("stubborn", "half"), say("Trying."), say("I am stuck.")),
        *(*tool(world, "belay_loop_pause", question="Euros or dollars?"), say("I need a decision.")),
        *[API_ERROR] * 5,  # the session ends at the start of task 4
    ]
    first = host.prompt("/belay-loop --plan TODO.md --commit --max-holds 1", night, exit_code=1)
    assert "Task 2 of 5: Write the stubborn page" in first.model.heard(2)
    assert not (world.project / "stubborn").exists()

    host.prompt("/compact", [say("A summary with none of the plan in it.")], "--resume", first.session)
    dawn = [write("fourth", "4"), say("Wrote the fourth."), write("last", "5"), say("Wrote the last.")]
    second = host.prompt("Carry on.", dawn, "--resume", first.session)
    conversation = json.dumps(second.model.turns[0]["messages"])
    assert "I am stuck." not in conversation
    assert "lighthouse" in conversation
    assert "3 of 5 done" in second.told
    assert statuses(world) == ["converged", "exhausted", "paused", "converged", "converged"]

    morning = host.prompt("/belay-report").result
    assert morning.index("Euros or dollars?") < morning.index("Tasks")

    rest = [write("stubborn", "finished"), say("Finished it."), write("price", "9 euros"), say("Priced.")]
    third = host.prompt("/belay-resume use euros", rest)
    assert third.session != first.session
    for part in ("use euros", "Task 2 of 5", "set aside"):
        assert part in third.model.heard(0)
    assert statuses(world) == ["converged"] * 5
    assert world.belay("report", "--exit-status").returncode == 0
    committed = world.git("log", "--reverse", "--name-only", "--format=").split()
    assert committed == ["TODO.md", "first", "fourth", "last", "stubborn", "price"]
    assert world.git("status", "--porcelain") == "?? mine.txt\n"


def statuses(world):
    return [task["status"] for task in world.json("report")["tasks"]]
