"""Time every door, on small and large state, beside `sh` and `node -e ''`. Arguments: [ROUNDS [FILTER]]"""

import json
import os
import shutil
import sys
import time
from contextlib import ExitStack

from rig import NODE, ROOT, SESSION, baselines, command, fill, hook, interleave, memory_mb, scratch_world, table
from server import Server, exits_0

IDLE, SPARE = "an-idle-session", "a-spare-session"
HOLDS = ("--max-holds", "1000000")


def hook_arms(world):
    def bash(text, **options):
        return hook(world, "pre-tool-use", tool_name="Bash", tool_input={"command": text}, **options)

    ordinary = "cd src && npm test -- --coverage 2>&1 | tail -20"
    events = ["pre-tool-use", "stop", "user-prompt-submit", "subagent-start", "subagent-stop", "session-end"]
    events += ["read-only-tool", "stop-failure", "permission-request", "config-change", "wake"]
    return {f"idle {event}": hook(world, event, IDLE) for event in events} | {
        "idle session-start (the briefing)": hook(world, "session-start", IDLE, source="startup"),
        "idle session-start, no server": hook(world, "session-start", IDLE, source="startup", relayed=False),
        "armed pre-tool-use, Read": hook(world, "read-only-tool", tool_name="Read", tool_input={"file_path": "a.py"}),
        "armed pre-tool-use, Bash": bash(ordinary),
        "armed pre-tool-use, git push": bash("git push", expect="ask"),
        "armed pre-tool-use, WebSearch": hook(world, "pre-tool-use", tool_name="WebSearch"),
        "armed pre-tool-use, Bash, no server": bash(ordinary, relayed=False),
        "armed stop": (world.work, hook(world, "stop", expect="Not done")),
        "armed stop, no server": (world.work, hook(world, "stop", expect="Not done", relayed=False)),
        "armed user-prompt-submit": hook(world, "user-prompt-submit", prompt="hello"),
        "armed subagent-start": hook(world, "subagent-start", agent_id="a"),
        "armed subagent-stop": hook(world, "subagent-stop", agent_id="a"),
        "armed session-end": hook(world, "session-end", reason="other"),
        "armed session-start (the brief)": hook(world, "session-start", source="resume", expect="Objective"),
    }


def slash_arms(world):
    def typed(text, session=SESSION, expect="belay"):
        name, _, arguments = text.partition(" ")
        return hook(world, "user-prompt-expansion", session, command_name=name, command_args=arguments, expect=expect)

    plain = ["status", "assess", "list", "propose", "approve", "report", "pause", "resume", "setup --dry-run"]
    plain += ["amend --max-holds 999999", "restore test_it.py"]
    return {f"/belay-{name}": typed(f"belay-{name}") for name in plain} | {
        "/belay-loop": typed("belay-loop spare --check false", SPARE, "armed"),
        "/belay-disarm": typed("belay-disarm", SPARE, "disarmed"),
    }


def cli_arms(world):
    payload = json.dumps({"session_id": SESSION, "cwd": str(world.project), "cost": {"total_cost_usd": 1}})
    verbs = ["--version", "status", "report", "log", "approve", "propose", "watch", "gate explain ls", "init"]
    verbs += ["loop list", "loop pause", "loop resume", "restore test_it.py", "diff", "loop amend --max-holds 999999"]
    verbs += [f"{verb} --dry-run" for verb in ("install", "bundle")]
    arms = {f"belay {verb}": command(world, ROOT / "bin/belay", *verb.split()) for verb in verbs}
    create = ["loop", "create", "--objective", "spare", "--check", "false", "--session-id", SPARE]
    return arms | {
        "belay assess": command(world, ROOT / "bin/belay", "assess", expect="FAILED", code=1),
        "belay loop create": command(world, ROOT / "bin/belay", *create, expect='"ok": true'),
        "belay loop disarm": command(world, ROOT / "bin/belay", "loop", "disarm", CLAUDE_CODE_SESSION_ID=SPARE),
        "belay uninstall": command(world, ROOT / "bin/belay", "uninstall"),
        "belay statusline": command(world, ROOT / "bin/belay", "statusline", stdin=payload, expect="holds"),
    }


def tool_arms(world, server):
    replies = {}
    server.meta = {}  # only a client other than Claude Code may name another session

    def tool(name, arguments=dict):
        def run():
            replies[name] = server.call(name, **arguments())
            assert replies[name].get("ok", True), replies[name]

        return hook(world, "session-start", source="resume"), run  # the other arms moved this host to other sessions

    arms = {name: tool(name) for name in ("belay_status", "belay_loop_list", "belay_propose", "belay_assess")}
    arms |= {
        name: tool(name, lambda: {"goal": "finish-the-work"}) for name in ("belay_loop_pause", "belay_loop_resume")
    }
    arms["belay_restore"] = tool("belay_restore", lambda: {"files": ["test_it.py"]})
    spare = {"objective": "spare", "criteria": [exits_0("false")], "session_id": SPARE}
    return arms | {
        "belay_loop_create": tool("belay_loop_create", lambda: spare),
        "belay_loop_disarm": tool("belay_loop_disarm", lambda: {"goal": replies["belay_loop_create"]["goal"]["id"]}),
    }


def prepared(stack, *, large):
    world = stack.enter_context(scratch_world())
    world.configure(max_web_searches=None)
    world.git("init")
    world.write("test_it.py", "def test_it():\n    assert True\n")
    world.write("pytest.ini", "[pytest]\n")
    for n in range(50):
        world.write(f"src/module_{n}.py", f"VALUE = {n}\n")
    world.git("add", "."), world.git("commit", "-m", "start")
    world.arm(*HOLDS, check="echo 'FAILED test_it.py::test_it'; false")
    if large:
        fill(world, loops=5000, log_rows=100_000)
    server = stack.enter_context(Server(world))
    arms = hook_arms(world) | slash_arms(world) | cli_arms(world) | tool_arms(world, server)
    return world, server, arms


def slow_doors(world):
    command(world, ROOT / "bin/belay", "install")()

    def start_server():
        with Server(world):
            pass

    arms = {
        "server start": start_server,
        "/belay-doctor": hook(world, "user-prompt-expansion", command_name="belay-doctor"),
    }
    return arms | {f"belay {verb}": command(world, ROOT / "bin/belay", verb) for verb in ("doctor", "demo")}


def cold_set_up(*, with_uv):
    """This downloads, so it gets this machine's settings for the package index."""
    index = {name: value for name, value in os.environ.items() if name.startswith(("PIP_", "UV_", "SSL_"))}
    with scratch_world() as world:
        tools = world.root / "tools"
        tools.mkdir()
        (tools / "python3").symlink_to(os.path.realpath(sys.executable))
        if with_uv:
            (tools / "uv").symlink_to(shutil.which("uv", path=world.env["PATH"]))
        started = time.perf_counter()
        command(
            world,
            ROOT / "bin/belay",
            "--version",
            expect="belay",
            BELAY_PYTHON=None,
            PATH=f"{tools}:/usr/bin:/bin",
            **index,
        )()
        return time.perf_counter() - started


def main(rounds="15", only=""):
    with ExitStack() as stack:
        (small, _, small_arms), (large, server, large_arms) = (prepared(stack, large=size) for size in (False, True))
        floor, names = baselines(small), [name for name in small_arms if only in name]
        paired = {(name, size): arms[name] for name in names for size, arms in enumerate((small_arms, large_arms))}
        ms = interleave(floor | paired, int(rounds))
        rows = [(name, ms[name], ms[name] / ms[NODE], "") for name in floor]
        rows += [(name, ms[name, 0], ms[name, 0] / ms[NODE], ms[name, 1] / ms[name, 0]) for name in names]
        table(("Door", "ms", "Against node", "Large against small"), rows)
        if only:
            return
        rows = [("server memory, after all of the above", f"{memory_mb(server.process.pid):.0f} MB")]
        rows += [(name, f"{taken / 1000:.2f} s") for name, taken in interleave(slow_doors(large), 3).items()]
    rows += [(f"cold set-up, {tool}", f"{cold_set_up(with_uv=tool == 'uv'):.1f} s") for tool in ("uv", "pip")]
    table(("What", "Cost"), rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
