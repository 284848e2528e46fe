"""Time checkpoints against `git status`, and measure their memory and growth."""

import random
import resource
import subprocess
import sys
import time
from pathlib import Path

from belay.checkpoints import Checkpoints
from rig import inside, interleave, scratch_world, table

FILES_PER_FOLDER = 20
ROUNDS = 9
MB = 1 << 20


def fill(root, count, *, lines):
    """Write *count* different source files, three folders deep."""
    chance = random.Random(7)
    pool = [f"    total_{n} = price(cart[{chance.getrandbits(16)}], rate={chance.random():.3f})\n" for n in range(5000)]
    for number in range(count):
        folder = number // FILES_PER_FOLDER
        place = root / f"package{folder // 100}/part{folder // 10 % 10}/unit{folder % 10}"
        if number % FILES_PER_FOLDER == 0:
            place.mkdir(parents=True)
        (place / f"module{number}.py").write_text(f"# {number}\n" + "".join(chance.choices(pool, k=lines)))


def commit(world):
    for command in (["init", "-q"], ["add", "."], ["-c", "gc.auto=0", "commit", "-qm", "start"]):
        world.git(*command)
    time.sleep(1)  # until then, git reads every file again
    world.git("status")


def edit(files, chance):
    for path in chance.sample(files, 5):
        with path.open("a") as file:
            file.write(f"edited = {chance.random()}\n")


def size_mb(folder):
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*")) / MB


def timed(action):
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def time_and_growth(world):
    fill(world.project, 50_000, lines=60)
    commit(world)
    files, chance = list(world.project.glob("package*/*/*/*.py")), random.Random(7)
    checkpoints = Checkpoints(world.belay_dir / "whole", world.project)
    rows = {"first checkpoint (ms)": timed(checkpoints.begin)}
    arms = {
        "git status (ms)": lambda: world.git("status"),
        "checkpoint, nothing changed (ms)": checkpoints.take,
        "checkpoint, 5 files edited (ms)": (lambda: edit(files, chance), checkpoints.take),
        "diff with the first (ms)": lambda: checkpoints.patch(checkpoints.kept("first")),
    }
    rows |= interleave(arms, ROUNDS)
    rows["store (MB)"] = size_mb(checkpoints.folder)
    for _ in range(100):
        edit(files, chance)
        checkpoints.take()
        checkpoints.prune()
    rows["added by 100 rounds (MB)"] = size_mb(checkpoints.folder) - rows["store (MB)"]
    table(["50,000 files of 3 KB", ""], rows.items())


def memory_and_small_package(world):
    fill(world.project, 200_000, lines=1)
    commit(world)
    child = [sys.executable, __file__, str(world.belay_dir / "whole"), str(world.project)]
    peak = subprocess.check_output(child, env=world.env | {"PYTHONPATH": ":".join(sys.path)})
    rows = {"peak memory of any one process, to take and restore (MB)": float(peak)}
    package = world.project / "package0/part0"
    alone = world.root / "alone"
    fill(alone, 200, lines=1)
    for name, root in (("in the repository", package), ("alone", alone)):
        checkpoints = Checkpoints(world.belay_dir / name, root)
        rows[f"200 files {name}: first (ms)"] = timed(checkpoints.begin)
        rows |= interleave({f"200 files {name}: later (ms)": checkpoints.take}, ROUNDS)
    table(["200,000 files", ""], rows.items())


def print_peak_memory(folder, root):
    checkpoints = Checkpoints(Path(folder), Path(root))
    first = checkpoints.begin()
    (checkpoints.root / "new.py").write_text("")
    checkpoints.restore(first.id)
    unit = MB if sys.platform == "darwin" else 1024
    print(max(resource.getrusage(who).ru_maxrss / unit for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)))


def main():
    for measure in (time_and_growth, memory_and_small_package):
        with scratch_world() as world, inside(world):
            measure(world)


if __name__ == "__main__":
    print_peak_memory(*sys.argv[1:]) if sys.argv[1:] else main()
