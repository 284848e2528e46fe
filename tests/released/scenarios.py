"""Walks through the doors that end in each documented JSON reply. Each yields a name and the reply."""

import json
import shutil
import time

from neighbours import Keyoku, Samples
from server import Server, exits_0
from world import OTHER_SESSION, SESSION

UNITTEST = "python -B -m unittest -q"
CART = "def total(prices):\n    return sum(prices) - 10\n"
FIXED_CART = "def total(prices):\n    return sum(prices)\n"
CART_TEST = """\
import unittest

from cart import total


class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([40, 60]), 100)
"""
WEAKENED_TEST = CART_TEST.replace("100", "90")


def cli(world, *words, **options):
    done = world.belay(*words, "--json", **options)
    return {"exit": done.returncode, "reply": json.loads(done.stdout or "null")}


def create(world, *flags, check="test -e done", objective="finish the work"):
    return cli(world, "loop", "create", "--objective", objective, "--check", check, "--session-id", SESSION, *flags)


def status(world):
    return cli(world, "status", "--session-id", SESSION)


def render_status_line(world, *, used=40, cost=0):
    window = {"used_percentage": used, "resets_at": int(time.time()) + 3600}
    limits = {"five_hour": window, "seven_day": window | {"used_percentage": 10}}
    payload = {"session_id": SESSION, "rate_limits": limits, "cost": {"total_cost_usd": cost}}
    world.belay("statusline", stdin=json.dumps(payload))


def lay_out_cart(world, folder="."):
    world.write(f"{folder}/cart.py", CART)
    world.write(f"{folder}/test_cart.py", CART_TEST)


def a_loop_from_the_terminal(world):
    world.git("init", "-q")
    world.write("notes.txt", "first")
    yield "status with no loop", status(world)
    yield "status with no session", cli(world, "status")
    yield "empty list", cli(world, "loop", "list")
    yield "create", create(world, "--constraint", "keep the API", "--max-time", "2h", "--max-holds", "7")
    render_status_line(world)
    world.work()
    world.stop()
    yield "status after a hold", status(world)
    yield "assess failing", cli(world, "assess")
    yield "pause", cli(world, "loop", "pause", "--note", "lunch")
    yield "status paused", status(world)
    yield "list", cli(world, "loop", "list")
    yield "report under way", cli(world, "report", "--exit-status")
    yield "resume", cli(world, "loop", "resume")
    world.write("done", "")
    yield "assess passing", cli(world, "assess")
    world.stop()
    yield "status converged", status(world)
    yield "report converged", cli(world, "report", "--session-id", SESSION, "--exit-status")
    yield "list converged", cli(world, "loop", "list")
    (world.project / "done").unlink()
    yield "create again", cli(world, "loop", "create", "--goal", "finish-the-work", "--scope", "global")
    yield "disarm", cli(world, "loop", "disarm")
    yield "log", cli(world, "log")


def a_loop_over_mcp(world):
    with Server(world) as server:
        tools = server.request("tools/list")["result"]["tools"]
        yield "tools", {tool["name"]: _argument_types(tool) for tool in tools}
        yield "status with no loop", server.call("belay_status")
        criteria = [exits_0("test -e done", "the work is done")]
        request = {"objective": "finish the work", "criteria": criteria, "constraints": ["keep the API"]}
        yield "create", server.call("belay_loop_create", **request, maxIterations=7)
        yield "status", server.call("belay_status", session_id=SESSION, cwd=str(world.project))
        yield "assess", server.call("belay_assess")
        yield "list", server.call("belay_loop_list", offset=0)
        yield "pause", server.call("belay_loop_pause", goal="finish-the-work", note="which currency?")
        yield "resume", server.call("belay_loop_resume", goal="finish-the-work")
        yield "propose", server.call("belay_propose")
        yield "disarm", server.call("belay_loop_disarm", goal="finish-the-work")
        yield "unknown loop", server.call("belay_loop_resume", goal="no-such-loop")
        yield "unknown argument", server.call("belay_status", colour="red")
        yield "malformed check", server.call("belay_loop_create", objective="x", criteria=[{"probe": {}}])
        yield "gated check", server.call("belay_loop_create", objective="x", criteria=[exits_0("git push")])


def _argument_types(tool):
    return {name: schema["type"] for name, schema in tool["inputSchema"]["properties"].items()}


def refusals(world):
    yield "no scope", cli(world, "loop", "create", "--objective", "x", "--check", "false")
    yield "missing program", create(world, check="no-such-program-here")
    yield "gated check", create(world, check="git push")
    yield "bad duration", create(world, "--max-time", "soon")
    for verb in ("assess", "report", "restore", "loop pause", "loop resume", "loop disarm"):
        yield f"{verb} with no loop", cli(world, *verb.split())
    yield "status of an unknown loop", cli(world, "status", "no-such-loop")
    yield "approve nothing", cli(world, "approve", "99")
    yield "dismiss nothing", cli(world, "propose", "--dismiss", "nothing")


def the_queue(world):
    create(world, "--unattended")
    world.bash("git push")
    world.bash("npm publish")
    yield "status", status(world)
    yield "pending", cli(world, "approve")
    yield "report", cli(world, "report")
    yield "approve", cli(world, "approve", "1")
    world.bash("git push")
    world.tool("WebSearch", query="belay")
    yield "log", cli(world, "log")
    yield "explain ask", cli(world, "gate", "explain", "git push")
    yield "explain pass", cli(world, "gate", "explain", "git status")


def weakened_checks(world):
    lay_out_cart(world)
    create(world, check=UNITTEST)
    world.write("test_cart.py", WEAKENED_TEST)
    world.stop()
    yield "restore", cli(world, "restore")
    world.write("test_cart.py", WEAKENED_TEST)
    while world.stop().context:
        pass
    yield "status", status(world)
    yield "pending", cli(world, "approve")
    yield "report", cli(world, "report")
    yield "accept", cli(world, "approve", "finish-the-work")


def endings(world):
    create(world, "--max-holds", "1", objective="run out of holds")
    world.stop()
    yield "out of holds", status(world)
    world.stop()
    yield "exhausted", status(world)
    create(world, objective="get nowhere")
    while world.stop().context:
        pass
    yield "stalled", status(world)
    create(world, "--max-time", "1s", objective="run out of time")
    time.sleep(1.1)
    yield "out of time", status(world)
    render_status_line(world)
    create(world, "--max-cost", "1", objective="run out of money")
    render_status_line(world, cost=2)
    yield "out of money", status(world)
    create(world, objective="reach the floor")
    render_status_line(world, used=99, cost=2)
    yield "at the floor", status(world)
    world.hook("session-end", reason="other")
    yield "parked", cli(world, "status", "--session-id", OTHER_SESSION)
    yield "list", cli(world, "loop", "list")
    yield "propose", cli(world, "propose")


def a_keyoku_goal(world):
    keyoku = Keyoku(world, Samples(world))
    yield "status focused by hand", status(world)
    yield "list", cli(world, "loop", "list")
    yield "pause", cli(world, "loop", "pause", "ship-the-widget")
    yield "resume", cli(world, "loop", "resume", "ship-the-widget")
    yield "assess is refused", cli(world, "assess", "ship-the-widget")
    yield "disarm", cli(world, "loop", "disarm", "ship-the-widget")
    with Server(world) as server:
        yield "focus", server.call("belay_loop_create", goal="write-the-changelog")
        yield "status over MCP", server.call("belay_status")
    world.configure(engine="keyoku")
    yield "create", create(world)
    keyoku.register(FAIL="goal_focus")
    yield "a failed step", create(world, objective="fail to focus")
    yield "unknown goal", cli(world, "loop", "create", "--goal", "no-such-goal", "--session-id", SESSION)


def keyoku_verdicts(world):
    samples = Samples(world)
    rows = {
        "absent": lambda keyoku: shutil.rmtree(keyoku.home),
        "paused": lambda keyoku: (keyoku.home / "paused").touch(),
        "no focus": lambda keyoku: (keyoku.home / "focus.json").unlink(),
        "goal gone": lambda keyoku: keyoku.set_focus(goalId="goal_gone"),
        "another session": lambda keyoku: keyoku.set_focus(sessionId=OTHER_SESSION),
        "unreadable": lambda keyoku: (keyoku.home / "goals.json").write_text("[{"),
        "converged": lambda keyoku: keyoku.set_goal(status="converged"),
        "blocked": lambda keyoku: keyoku.set_goal(status="blocked"),
        "abandoned": lambda keyoku: keyoku.set_goal(status="abandoned"),
        "not autonomous": lambda keyoku: keyoku.set_goal(autonomy="approve"),
        "out of iterations": lambda keyoku: keyoku.set_goal(usedIterations=10),
        "nothing unmet": lambda keyoku: keyoku.assess([]),
        "unrecorded": lambda keyoku: keyoku.set_goal(lastAssessedAt=samples.ago(0)),
        "stale": lambda keyoku: keyoku.assess(["c1"], 3700),
        "stale and spent": lambda keyoku: (keyoku.assess(["c1"], 3700), world.stop()),
        "unrecorded and spent": lambda keyoku: keyoku.set_goal(lastAssessedAt=samples.ago(0)),
    }
    for name, arrange in rows.items():
        shutil.rmtree(world.home / ".keyoku", ignore_errors=True)
        arrange(Keyoku(world, samples))
        yield name, world.status()["verdict"]


def proposals(world):
    samples = Samples(world)
    Keyoku(world, samples)
    samples.copy("tokenroom/one-account-two-buckets", ".tokenroom")
    ready = {"summary": "port the parser", "created_at": time.time() - 600, "resume_at": time.time() - 1}
    world.write(world.home / ".tokenroom/resume.json", ready)
    world.belay("loop", "pause", "ship-the-widget")
    listed = cli(world, "propose")
    yield "propose", listed
    yield "dismiss", cli(world, "propose", "--dismiss", listed["reply"]["proposals"][0]["id"])
    yield "status with tokenroom", status(world)


def setting_up(world):
    world.write("Makefile", "test:\n\ttrue\n")
    yield "init", cli(world, "init")
    yield "init again", cli(world, "init")
    yield "install, dry", cli(world, "install", "--dry-run")
    yield "bundle, dry", cli(world, "bundle", "--dry-run")
    yield "install", cli(world, "install")
    yield "doctor", cli(world, "doctor")
    yield "uninstall", cli(world, "uninstall")


SCENARIOS = (
    a_loop_from_the_terminal,
    a_loop_over_mcp,
    refusals,
    the_queue,
    weakened_checks,
    endings,
    a_keyoku_goal,
    keyoku_verdicts,
    proposals,
    setting_up,
)
