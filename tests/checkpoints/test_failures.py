"""Pruning, a full disk and a kill lose nothing that is kept."""

import itertools
import os
import random
import shutil
import signal
import sys

import pytest

from belay.base.errors import BelayError
from belay.checkpoints import limits
from world import ROOT

# Restores in a child process, which meets a fault at the Nth thing that it does to a file or a process.
RESTORE_UNTIL_FAULT = """
import errno, os, signal, sys
from pathlib import Path
from belay.checkpoints import Checkpoints, restoring, taking

folder, root, checkpoint, fault, countdown = *sys.argv[1:5], int(sys.argv[5])

def strike(event, args):
    global countdown
    writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR) and not isinstance(args[0], int)
    if writes or event in ("os.rename", "os.mkdir", "os.rmdir", "os.chmod", "subprocess.Popen"):
        countdown -= 1
        if countdown == 0:
            print("struck", flush=True)
            if fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

sys.addaudithook(strike)
Checkpoints(Path(folder), Path(root)).restore(checkpoint)
"""


def noise(seed, size=100_000):
    return random.Random(seed).randbytes(size)


@pytest.mark.parametrize("fault", ["kill", "full disk"])
def test_a_fault_at_any_step_of_a_restore_loses_nothing(world, project, checkpoints, fault):
    armed, first = project.state(), checkpoints.begin().id
    for step in itertools.count(1):
        work = {"cart.py": f"work {step}", "new/file.py": f"more work {step}"}
        project.write(work)
        shutil.rmtree(project / "tests")
        arguments = [checkpoints.folder.parent, project.root, first, fault, step]
        done = world.run(sys.executable, "-c", RESTORE_UNTIL_FAULT, *arguments, PYTHONPATH=ROOT / "src")
        assert (
            done.returncode in (0, -signal.SIGKILL)
            or "CheckpointError" in done.stderr.splitlines()[-1]
            or ("GitFailed" in done.stderr.splitlines()[-1])
        )
        saved = checkpoints.read_many(checkpoints.ids()[-1], work)
        for path, text in work.items():
            is_in_place = (project / path).exists() and (project / path).read_text() == text
            assert is_in_place or saved[path].data.decode() == text
        checkpoints.restore(first)
        assert project.state() == armed
        if "struck" not in done.stdout:
            break
    assert step > 15


def test_a_checkpoint_that_git_cannot_write_leaves_no_litter(world, project, checkpoints):
    first = checkpoints.begin().id
    size = checkpoints.size()
    project.write({"big.bin": noise(1, 3_000_000)})
    take = (
        "import resource, sys; from pathlib import Path; from belay.checkpoints import Checkpoints\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))\n"
        "Checkpoints(Path(sys.argv[1]), Path(sys.argv[2])).take()"
    )
    done = world.run(sys.executable, "-c", take, checkpoints.folder.parent, project.root, PYTHONPATH=ROOT / "src")
    assert "Earlier checkpoints are intact" in done.stderr
    assert (checkpoints.size(), checkpoints.ids()) == (size, [first])
    assert checkpoints.read(checkpoints.take().id, "big.bin").data == noise(1, 3_000_000)


def test_a_checkpoint_stops_before_it_fills_the_disk(project, checkpoints, monkeypatch):
    monkeypatch.setattr(limits, "SPARE_DISK_BYTES", shutil.disk_usage(project.root).total)
    project.write({f"part{number}.bin": noise(number) for number in range(15)})
    with pytest.raises(BelayError, match="No space left on device"):
        checkpoints.begin()
    assert checkpoints.size() == 0


@pytest.mark.parametrize("damage", [b"", b"not an index", None])
def test_a_damaged_index_costs_only_time(project, checkpoints, damage):
    first = checkpoints.begin()
    index = checkpoints.folder / "index"
    index.write_bytes(index.read_bytes()[:-9] + os.urandom(9) if damage is None else damage)
    assert checkpoints.changes(first.id) == []


def test_pruning_keeps_within_the_limit_and_spares_the_kept(project, checkpoints, monkeypatch):
    monkeypatch.setattr(limits, "HISTORY_BYTES", 450_000)
    project.write({"model.bin": noise(0)})
    taken = [checkpoints.begin().id]
    for number in range(1, 16):
        project.write({"model.bin": noise(number)})
        taken.append(checkpoints.take().id)
        if number == 3:
            checkpoints.keep("best", taken[3])
        checkpoints.prune()
        assert checkpoints.size() < 600_000
    for number in (0, 3, 15):
        assert checkpoints.read(taken[number], "model.bin").data == noise(number)
    with pytest.raises(BelayError, match="pruned"):
        checkpoints.restore(taken[1])


def test_a_long_history_is_cut_and_packed(project, checkpoints, monkeypatch):
    monkeypatch.setattr(limits, "HISTORY_LENGTH", 5)
    first = checkpoints.begin().id
    for number in range(32):
        project.write({"cart.py": f"total = {number}\n"})
        checkpoints.take()
        checkpoints.prune()
    totals = [checkpoints.read(each, "cart.py").data.split()[-1] for each in checkpoints.ids()]
    assert totals == [b"90", b"26", b"27", b"28", b"29", b"30", b"31"]
    assert checkpoints.kept("first") == first
    assert len(list(checkpoints.folder.rglob("*.pack"))) == 2
