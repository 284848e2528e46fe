"""Time the record, the comparison and the fingerprint on 50,000 files, a fifth of them tests."""

import os
import time

from belay.protect import compare, record, tree
from rig import inside, scratch_world

FOLDERS, FILES_PER_FOLDER = 1000, 50
TEST = "".join(f"def test_{n}():\n    assert total([{n}]) == {n}\n\n\n" for n in range(20))


def timed(label, action, runs=3):
    """Print the median, in seconds on the clock and of processor time, which a busy machine distorts less."""
    samples = []
    for _ in range(runs):
        began, used = time.perf_counter(), sum(os.times()[:4])
        action()
        samples.append((time.perf_counter() - began, sum(os.times()[:4]) - used))
    clock, processor = sorted(samples)[runs // 2]
    print(f"{label:<44}{clock:>8.3f}{processor:>8.2f}", flush=True)


def fill(root):
    for folder in range(FOLDERS):
        place = root / f"package{folder}"
        place.mkdir()
        for n in range(FILES_PER_FOLDER):
            name, text = (f"test_{n}.py", TEST) if n % 5 == 0 else (f"module{n}.py", f"VALUE = {n}\n")
            (place / name).write_text(text)


def main():
    with scratch_world() as world, inside(world):
        root, folder = world.project, world.root / "tmp"
        fill(root)
        print(f"{'':<44}{'clock':>8}{'cpu':>8}")
        timed("fingerprint, no repository", lambda: tree.fingerprint(root))
        for command in (["init", "-q"], ["add", "."], ["-c", "gc.auto=0", "commit", "-qm", "start"]):
            world.git(*command)
        time.sleep(2)  # files written just before arming are always read again
        timed("baseline: git status", lambda: world.git("status", "--short"))
        timed("fingerprint", lambda: tree.fingerprint(root))
        timed("record", lambda: record.take(root, folder=folder, name="bench", commands=["pytest"]), runs=1)
        timed("comparison, nothing changed", lambda: compare.weakenings(folder))
        for n in range(10):
            (root / f"package{n}/test_0.py").write_text(TEST.replace("== 7", "== 8"))
        assert len(compare.weakenings(folder)) == 10
        timed("comparison, 10 test files weakened", lambda: compare.weakenings(folder))
        timed("changed files", lambda: compare.changed_files(folder))


if __name__ == "__main__":
    main()
