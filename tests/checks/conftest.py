import subprocess
import sys
import time
from pathlib import Path

import pytest

from belay.checks.runner import Runner
from belay.checks.schema import command_criterion, parse_checks


@pytest.fixture
def run_all(world):
    """Run criteria, or commands that must exit 0, in the project."""

    def run_all(*criteria, **options):
        checks = parse_checks([command_criterion(c) if isinstance(c, str) else c for c in criteria])
        defaults = {"cwd": world.project, "env": {}, "log_dir": world.root / "logs", "deadline_s": 60}
        return list(map(Runner(**defaults | options).run, checks))

    return run_all


@pytest.fixture
def run(run_all):
    """Run one probe against one assertion. A string is a command."""

    def run(probe, path="exitCode", op="eq", value=0, **fields):
        probe = {"kind": "command", "run": probe} if isinstance(probe, str) else probe
        assertion = {"path": path, "op": op, "value": value}
        return run_all({"description": "it works", "probe": probe | fields, "assert": assertion})[0]

    return run


@pytest.fixture
def eventually():
    def eventually(condition):
        deadline = time.monotonic() + 15
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.02)
        return condition()

    return eventually


@pytest.fixture
def all_ended(world, eventually):
    """Say whether every process that wrote its id to the file `pids` has ended."""

    def ended():
        pids = (world.project / "pids").read_text().split()
        assert pids
        states = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(pids)], capture_output=True, text=True).stdout
        return all(state.startswith("Z") for state in states.split())

    return lambda: eventually(ended)


@pytest.fixture
def python(world):
    """Start a Python program that can import belay."""
    source = Path(__file__).parents[2] / "src"
    return lambda program: world.start(sys.executable, "-c", program, PYTHONPATH=source)
