"""The installer and `belay status` beside a 20 MB .claude.json."""

import json
import sys

from rig import command, interleave, scratch_world, table
from world import ROOT

SIZE = 20_000_000
BASELINE = "Python parsing the file"


def large_state():
    """Many small values, which parse more slowly than a few long ones."""
    history = [{"display": f"fix the failing test number {n}", "pastedContents": {}} for n in range(100)]
    project = {"allowedTools": [], "history": history, "mcpServers": {}}
    count = SIZE // len(json.dumps({"projects": {"/": project}}, indent=2))
    return {"projects": {f"/home/dev/project-{n}": project for n in range(count)}, "mcpServers": {}}


def main():
    with scratch_world() as world:
        path = world.write(world.claude_dir / ".claude.json", json.dumps(large_state(), indent=2))
        arms = {BASELINE: command(world, sys.executable, "-c", "import json, sys; json.load(open(sys.argv[1]))", path)}
        arms |= {
            f"belay {verb}": command(world, ROOT / "bin/belay", verb) for verb in ("install", "status", "uninstall")
        }
        ms = interleave(arms, 5)
    table(("With a 20 MB .claude.json", "ms", "Against the parse"), [(a, ms[a], ms[a] / ms[BASELINE]) for a in arms])


if __name__ == "__main__":
    main()
