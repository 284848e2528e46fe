"""What belay adds in the real Claude Code: time to each tool call, and text to the model's context."""

import json
import statistics
import time
from itertools import pairwise

from host import Host, bash, call, say
from rig import NODE, ROOT, scratch_world, table

CALLS, ROUNDS = 60, 7


def hooked(*command):
    hook = {"type": "command", "command": str(command[0]), "args": command[1:]}
    return ["--settings", json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}})]


def time_per_call(arm):
    """The time from one request to the model to the next: the mean of its medians for a Bash call and for a Read."""
    asked_at = []

    def script(request):
        asked_at.append(time.perf_counter())
        if len(asked_at) == 1:
            return bash("sleep 2")  # for the server to start
        if len(asked_at) > CALLS:
            return say("done")
        return bash("true") if len(asked_at) % 2 else call("Read", file_path=str(exits))

    with scratch_world() as world, Host(world) as host:
        exits = world.write("../exits", "#!/bin/sh\nexit 0\n")
        exits.chmod(0o755)
        loop = "/belay-loop x --check true --allow-passing"
        prompt, flags, plugin = {
            "no hook": ("go", [], None),
            "an sh script that exits": ("go", hooked(exits), None),
            NODE: ("go", hooked("node", "-e", ""), None),
            "belay, idle": ("go", [], ROOT),
            "belay, armed": (loop, [], ROOT),
            "belay, armed, no server": (loop, ["--strict-mcp-config"], ROOT),
        }[arm]
        run = host.prompt(prompt, script, *flags, plugin=plugin)
        assert ("converged" in run.told) == ("armed" in arm)
    gaps = [later - earlier for earlier, later in pairwise(asked_at[5:])]
    return statistics.mean([statistics.median(gaps[::2]), statistics.median(gaps[1::2])]) * 1000


def context_chars(plugin):
    """What the model is sent once the server is up, less the tool definitions that load only on request."""
    with scratch_world() as world, Host(world) as host:
        request = host.prompt("go", [bash("sleep 3")], plugin=plugin).model.turns[-1]
    tools = [tool for tool in request["tools"] if not tool.get("defer_loading")]
    return len(json.dumps([request["system"], request["messages"], tools], ensure_ascii=False))


def main():
    arms = ["no hook", "an sh script that exits", NODE, "belay, idle", "belay, armed", "belay, armed, no server"]
    rounds = [{arm: time_per_call(arm) for arm in arms} for _ in range(ROUNDS)]
    ms = {arm: statistics.median(taken[arm] for taken in rounds) for arm in arms}
    added = {arm: ms[arm] - ms["no hook"] for arm in arms}
    table(("Hook", "ms a call", "Added", "Against node"), [(a, ms[a], added[a], added[a] / added[NODE]) for a in arms])
    print(f"\nAn idle belay adds {context_chars(ROOT) - context_chars(None)} characters to the model's context.")


if __name__ == "__main__":
    main()
