"""Time the doors against another checkout of belay, in the same run. Arguments: CHECKOUT [ROUNDS [FILTER]]"""

import json
import sys
import uuid
from contextlib import ExitStack
from pathlib import Path

from rig import ROOT, SESSION, command, interleave, scratch_world, table
from server import Server

SPARE = "a-spare-session"


def arms_for(stack, root):
    world = stack.enter_context(scratch_world())
    world.git("init")
    for number in range(50):
        world.write(f"src/module_{number}.py", f"VALUE = {number}\n")
    world.git("add", ".")
    world.git("commit", "-m", "start")

    def belay(words, **options):
        return command(world, root / "bin/belay", *words.split(), **options)

    def hook(event, session=SESSION, *, relayed=True, expect="", **fields):
        def payload():
            return json.dumps(world.payload(event, session, tool_use_id=uuid.uuid4().hex, **fields))

        env = world.hook_env(session) | ({} if relayed else {"CLAUDE_PID": None})
        return command(world, "sh", root / "hooks/entry", event, stdin=payload, expect=expect, **env)

    def slash(name, arguments="", session=SESSION):
        return hook("user-prompt-expansion", session, command_name=name, command_args=arguments, expect="belay")

    belay(f"loop create --objective work --check false --max-holds 100000 --session-id {SESSION}")()
    server = stack.enter_context(Server(world, root=root))
    shell = {"tool_name": "Bash", "tool_input": {"command": "cd src && npm test 2>&1 | tail -20"}}
    cost = json.dumps({"session_id": SESSION, "cwd": str(world.project), "cost": {"total_cost_usd": 1}})
    return {
        "idle tool call": hook("pre-tool-use", "idle", **shell),
        "idle SessionStart, no server": hook("session-start", "idle", relayed=False, source="startup"),
        "armed Read": hook("pre-tool-use", tool_name="Read", tool_input={"file_path": "a.py"}),
        "armed Bash": hook("pre-tool-use", **shell),
        "armed Bash, no server": hook("pre-tool-use", relayed=False, **shell),
        "armed stop": (world.work, hook("stop", expect="Not done")),
        "armed stop, no server": (world.work, hook("stop", relayed=False, expect="Not done")),
        "armed SessionStart": hook("session-start", source="resume", expect="Objective"),
        "statusline": belay("statusline", stdin=cost, expect="holds"),
        "/belay-status": slash("belay-status"),
        "/belay-list": slash("belay-list"),
        "/belay-report": slash("belay-report"),
        "/belay-loop": slash("belay-loop", "spare --check false", SPARE),
        "/belay-disarm": slash("belay-disarm", "", SPARE),
        "belay --version": belay("--version"),
        "belay status": belay("status"),
        "belay loop list": belay("loop list"),
        "belay log": belay("log"),
        "belay_status": lambda: server.call("belay_status"),
    }


def main(checkout, rounds="15", only=""):
    with ExitStack() as stack:
        theirs, ours = (arms_for(stack, root) for root in (Path(checkout).resolve(), ROOT))
        names = [name for name in ours if only in name]
        paired = {(name, side): arms[name] for name in names for side, arms in enumerate((theirs, ours))}
        ms = interleave(paired, int(rounds))
    rows = [(name, ms[name, 0], ms[name, 1], ms[name, 1] / ms[name, 0]) for name in names]
    table(("Door", "Theirs, ms", "This checkout, ms", "Ratio"), rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
