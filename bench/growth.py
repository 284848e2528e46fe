"""Nothing grows with history: keyoku's observations and goals, and a session's cap events."""

import json
import time
from contextlib import ExitStack
from datetime import UTC, datetime

from belay.caps.tally import CapEvent
from belay.store import cap_events
from belay.store.database import open_store
from rig import SESSION, hook, inside, interleave, scratch_world, table
from server import Server
from world import SAMPLES

ROUNDS = 25


def with_keyoku(stack, *, observation_bytes=1000, goals=6):
    world = stack.enter_context(scratch_world())
    world.configure(max_continuations=1_000_000)
    home, at = world.home / ".keyoku", datetime.now(UTC).isoformat()
    *others, focused = json.loads((SAMPLES / "keyoku/home/goals.json").read_text())
    copies = [others[n % len(others)] | {"id": f"goal_{n}", "slug": f"goal-{n}"} for n in range(goals - 1)]
    world.write(home / "goals.json", json.dumps([*copies, focused | {"lastAssessedAt": at}], indent=2))
    world.write(home / "focus.json", {"goalId": focused["id"], "sessionId": SESSION})
    line = json.dumps({"kind": "assessment", "unmet": ["c1"], "at": at}) + "\n"
    world.write(home / f"observations/{focused['id']}.jsonl", line * (observation_bytes // len(line)))
    stack.enter_context(Server(world))
    return {
        "gated call": hook(world, "pre-tool-use", tool_name="Bash", tool_input={"command": "git push"}, expect="ask"),
        "stop": hook(world, "stop", expect="unmet"),
        "briefing": hook(world, "session-start", "another", source="startup", relayed=False, expect="could use a loop"),
    }


def with_cap_events(stack, events):
    world = stack.enter_context(scratch_world())
    world.configure(max_parallel=1000)
    world.arm()
    transcript, kinds = str(world.write("../agent.jsonl", "")), ("spawn", "start", "stop", "search")
    with inside(world), open_store() as store, store.transaction():
        for n in range(events):
            cap_events.append(store, SESSION, CapEvent(kinds[n % 4], time.time(), f"agent-{n // 4}", transcript))
    stack.enter_context(Server(world))
    return {"spawn": hook(world, "pre-tool-use", tool_name="Agent")}


def main():
    with ExitStack() as stack:
        small = with_keyoku(stack)
        pairs = {
            "50 MB of observations against 1 KB": (small, with_keyoku(stack, observation_bytes=50_000_000)),
            "5,000 goals against 6": (small, with_keyoku(stack, goals=5000)),
            "10,000 cap events against 10": (with_cap_events(stack, 10), with_cap_events(stack, 10_000)),
        }
        names = [(case, door) for case, (arms, _) in pairs.items() for door in arms]
        ms = interleave({(case, door, n): pairs[case][n][door] for case, door in names for n in (0, 1)}, ROUNDS)
    rows = [(*name, ms[*name, 0], ms[*name, 1], ms[*name, 1] / ms[*name, 0]) for name in names]
    table(("History", "Door", "Small, ms", "Large, ms", "Ratio"), rows)


if __name__ == "__main__":
    main()
