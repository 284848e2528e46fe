"""Time holds against running the checks. Usage: holds.py, or holds.py PROJECT MODULE for a loop on a real suite.

PROJECT is a Python project whose pytest suite passes; a copy is used. Nine functions of its file MODULE are broken,
and one is repaired before each stop but the first, so the tenth stop ends the loop.
"""

import ast
import os
import random
import shutil
import statistics
import sys
import time
from pathlib import Path

from rig import scratch_world, table

CHECK = "python -m pytest -q"
SLOW_SUITE = """
import time, pytest
@pytest.mark.parametrize("n", range({seconds} * 10))
def test_slow(n): time.sleep(0.1)
def test_total(): assert 90 == 100
"""
BROKEN_FUNCTIONS = 9
# Only inside a test: a suite that cannot be imported is over in a moment, and would measure nothing.
FAULT = "assert 'PYTEST_CURRENT_TEST' not in __import__('os').environ\n"


def children_cpu_s():
    return os.times().children_user + os.times().children_system


def timed(clock, action, *args, **options):
    started = clock()
    outcome = action(*args, **options)
    return clock() - started, outcome


def plain_run(clock, world):
    return timed(clock, world.run, "sh", "-c", CHECK, timeout=1200)


def one_quick_failure(seconds):
    with scratch_world() as world:
        world.write("test_cart.py", SLOW_SUITE.format(seconds=seconds))
        world.arm(check=CHECK)
        holds = []
        for _ in range(3):
            world.work()
            took_s, reply = timed(time.perf_counter, world.stop)
            assert "assert 90 == 100" in reply.context, reply
            holds.append(took_s)
        run_s, _ = plain_run(time.perf_counter, world)
        return f"One quick failure in {seconds} seconds of tests", statistics.median(holds), run_s


def with_faults(source, functions):
    """Return *source* with a fault at the start of each of *functions*, after its docstring."""
    lines = source.splitlines(keepends=True)
    for function in sorted(functions, key=lambda function: -function.lineno):
        first = function.body[1 if ast.get_docstring(function) else 0]
        lines.insert(first.lineno - 1, " " * first.col_offset + FAULT)
    return "".join(lines)


def tested_functions(source, project):
    tests = "".join(path.read_text() for path in project.glob("tests/**/*.py"))
    functions = {node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}
    return [node for name, node in functions.items() if f".{name}(" in tests]


def ten_rounds(project, module):
    with scratch_world() as world:
        shutil.copytree(project, world.project, dirs_exist_ok=True, symlinks=True)
        world.env["PYTHONPATH"] = str(world.project / "src")
        source = (world.project / module).read_text()
        broken = random.Random(7).sample(tested_functions(source, world.project), BROKEN_FUNCTIONS)
        world.write(module, with_faults(source, broken))
        world.arm(check=CHECK, timeout=1200)
        belay_s = plain_s = 0
        for repaired in range(BROKEN_FUNCTIONS + 1):
            world.write(module, with_faults(source, broken[repaired:]))
            took_s, reply = timed(children_cpu_s, world.stop)
            run_s, run = plain_run(children_cpu_s, world)
            assert bool(reply.context) == bool(run.returncode), reply
            print(f"stop {repaired + 1}: {took_s:.1f}s against {run_s:.1f}s", file=sys.stderr)
            belay_s += took_s
            plain_s += run_s
        assert world.state() == "converged"
        return f"Ten stops on {project.name}, in CPU time", belay_s, plain_s


if __name__ == "__main__":
    measured = [ten_rounds(Path(sys.argv[1]), sys.argv[2])] if sys.argv[1:] else map(one_quick_failure, (8, 60))
    rows = [(name, belay_s, plain_s, f"{belay_s / plain_s:.3f}") for name, belay_s, plain_s in measured]
    table(["Case", "belay, s", "Running the check, s", "Ratio"], rows)
