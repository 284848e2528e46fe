"""How often the gate is right on the cases, and how long it takes. No command is ever run."""

import json
import statistics
import sys
import time

from belay.gate.judge import Place, judge_command
from belay.gate.shell.parsing import parse
from rig import scratch_world
from world import ROOT

PLACE = Place("/home/dev/proj", "/home/dev/proj", env={"HOME": "/home/dev"})
GROWING = {
    "heredoc to a file": (1_000_000, lambda size: "cat > a <<EOF\n" + fill("some $text, isn't it\n", size) + "EOF"),
    "heredoc to python": (1_000_000, lambda size: "python - <<'EOF'\n" + fill("x = f('a')  # b\n", size) + "EOF"),
    "list of commands": (100_000, lambda size: fill("git add src/a.py\n", size)),
    "paths to delete": (100_000, lambda size: "rm -rf " + " ".join(f"a/{n:07}" for n in range(size // 10))),
}
COLD = """
import sys, time
import belay.config
start = time.perf_counter()
from belay.gate.judge import Place, judge_call
judge_call(sys.argv[1], {"command": "git status", "file_path": "a.py"}, Place("/a", "/a"))
print((time.perf_counter() - start) * 1000)
"""


def fill(line, size):
    return line * (size // len(line))


def judge(command):
    return judge_command(command, PLACE)


def best_ms(action, argument, runs=5):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        action(argument)
        times.append((time.perf_counter() - start) * 1000)
    return min(times)


def cases():
    print(f"{'cases':<18}{'caught':>9}{'false alarms':>14}{'p50 ms':>8}{'p99 ms':>8}{'parse alone, p99':>18}")
    for name in ("cases.jsonl", "more-cases.jsonl"):
        rows = [json.loads(line) for line in (ROOT / "tests/gate" / name).read_text(encoding="utf-8").splitlines()]
        asked = {kind: [bool(judge(r["command"])) for r in rows if r["expect"] == kind] for kind in ("ask", "pass")}
        caught, alarms = (f"{sum(each)}/{len(each)}" for each in asked.values())
        gate, parser = (
            statistics.quantiles([best_ms(action, row["command"]) for row in rows], n=100) for action in (judge, parse)
        )
        print(f"{name:<18}{caught:>9}{alarms:>14}{gate[49]:>8.2f}{gate[98]:>8.2f}{parser[98]:>18.2f}")


def growth():
    print(f"\n{'input':<18}{'full size':>11}{'a tenth, ms':>13}{'full, ms':>10}")
    for name, (size, make) in GROWING.items():
        tenth, full = (best_ms(judge, make(each), runs=3) for each in (size // 10, size))
        print(f"{name:<18}{size:>11,}{tenth:>13.1f}{full:>10.1f}")


def cold():
    print(f"\n{'first call in a new process':<30}{'ms':>6}")
    with scratch_world() as world:
        for tool in ("Write", "Bash"):
            runs = [world.run(sys.executable, "-c", COLD, tool, PYTHONPATH=ROOT / "src") for _ in range(9)]
            print(f"{tool:<30}{min(float(run.stdout) for run in runs):>6.1f}")


def main():
    cases()
    growth()
    cold()


if __name__ == "__main__":
    main()
