"""Measure what the verdict costs, and kill it in the middle of its second run.

scripts/bench protect [cost|kills]
"""

import os
import random
import resource
import signal
import statistics
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress

from rig import command, scratch_world, table
from world import ROOT, wait_for

ROUNDS = 7
KILLS = 200
SWAPPED_FILES = 100
FILES_PER_FOLDER = 50
TEST = "".join(f"def test_{n}():\n    assert total([{n}]) == {n}\n\n\n" for n in range(20))
BELAY = ROOT / "bin/belay"


def fill(world, files):
    """Write a project in which a fifth of the files are tests."""
    for n in range(files):
        name, text = (f"test_{n}.py", TEST) if n % 5 == 0 else (f"module{n}.py", f"VALUE = {n}\n")
        world.write(f"package{n // FILES_PER_FOLDER}/{name}", text)
    for words in (["init", "-q"], ["add", "."], ["-c", "gc.auto=0", "commit", "-qm", "start"]):
        world.git(*words)


def cpu_ms():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


def cost(files):
    """Take the CPU time of `belay assess` with an instant check. A failing round has no verdict, so is the baseline."""
    with scratch_world() as world:
        fill(world, files)
        passing, runs = world.root / "passing", world.root / "runs"
        world.arm(check=f"echo >> '{runs}'; test -e '{passing}'")
        for n in range(1, 5):
            world.write(f"package0/module{n}.py", f"def total(items):\n    return sum(items) + {n}\n" * 50)

        def assess(test, expected_runs):
            world.write("package0/test_0.py", test)
            runs.write_text("")
            before = cpu_ms()
            world.belay("assess")
            assert len(runs.read_text()) == expected_runs
            return cpu_ms() - before

        rounds = []
        for _ in range(ROUNDS):
            passing.unlink(missing_ok=True)
            world.belay("assess")  # a check that has just passed may be given a second try
            baseline = assess(TEST, expected_runs=1)
            passing.touch()
            source_only = assess(TEST, expected_runs=1)
            with_a_test = assess(f"{TEST}# edited\n", expected_runs=2)
            rounds.append((baseline, source_only - baseline, with_a_test - baseline))
        return f"{files:,}", *map(statistics.median, zip(*rounds, strict=True))


def contents(world):
    return {path: path.read_bytes() for path in world.project.rglob("*") if path.is_file()}


def spin_until(condition):
    """Wait with a finer step than wait_for, since the files move within milliseconds."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.0005)


def standbys(parent):
    listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
    rows = (line.split(None, 2) for line in listing.splitlines())
    return [int(pid) for pid, ppid, args in rows if int(ppid) == parent and "belay-standby" in args]


def kill_once(world, chance, number):
    """Kill belay at a random moment of one phase. Return the phase, and whether every byte was still there."""
    swaps = world.belay_dir / "swaps"
    tests = sorted((world.project / "tests").glob("test_*.py"))
    phase = chance.choice(["putting the files in", "running the checks", "bringing the files back"])
    before, saved = contents(world), None
    (world.root / "running").unlink(missing_ok=True)
    with world.start(BELAY, "assess") as process:
        spin_until(lambda: any(swaps.glob("*")))
        also = standbys(process.pid) if number % 2 and phase != "putting the files in" else []
        if phase == "putting the files in":
            spin_until(lambda: any(swaps.glob("*/0.held")))
        else:
            spin_until((world.root / "running").exists)
            if number % 3 == 0:
                saved = f"the user's save {number}"
                chance.choice(tests).write_text(saved)
        if phase == "bringing the files back":
            spin_until(lambda: not any(swaps.glob("*/0.held")))
        time.sleep(chance.uniform(0, 0.3 if phase == "running the checks" else 0.01))
        for pid in (*also, process.pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    was_swapped = any(swaps.glob("*"))
    if also:
        command(world, BELAY, "status")()
    wait_for(lambda: not any(swaps.glob("*")))
    kept = [path.read_text() for path in world.belay_dir.glob("loops/*/kept/*/tests/*")]
    return phase, was_swapped, bool(also), bool(saved), contents(world) == before and (not saved or saved in kept)


def kills():
    with scratch_world() as world:
        for n in range(SWAPPED_FILES):
            world.write(f"tests/test_{n}.py", "armed")
        second_run = "touch ../running; sleep 0.3"
        world.arm(check=f"test -e done && if grep -q armed tests/test_0.py; then {second_run}; fi")
        for n in range(SWAPPED_FILES):
            world.write(f"tests/test_{n}.py", f"the agent's {n}\n" * 200)
        for name in ("done", "tests/conftest.py"):
            world.write(name, "the agent's")
        (world.project / "tests/test_99.py").unlink()
        chance = random.Random(1)
        totals = {}
        for number in range(KILLS):
            phase, *facts = kill_once(world, chance, number)
            totals.setdefault(phase, Counter()).update(dict(enumerate([1, *map(int, facts)])))
    headings = ["Killed while", "Kills", "Left a journal", "Standby killed too", "The user saved", "Nothing lost"]
    table(headings, ([phase, *counts.values()] for phase, counts in totals.items()))


def main(which=None):
    if which != "kills":
        headings = ["Files", "A round, ms of CPU", "The verdict adds, ms", "With a test edited, besides the run, ms"]
        table(headings, map(cost, (1000, 50_000)))
    if which != "cost":
        kills()


if __name__ == "__main__":
    main(*sys.argv[1:])
