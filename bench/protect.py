"""Time the record, the comparison and the fingerprint on 50,000 files, a fifth of them tests."""

import time

from belay.protect import compare, record, tree
from rig import inside, interleave, scratch_world, table

FOLDERS, FILES_PER_FOLDER = 1000, 50
ROUNDS = 5
TEST = "".join(f"def test_{n}():\n    assert total([{n}]) == {n}\n\n\n" for n in range(20))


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
        times = interleave({"fingerprint, no repository": lambda: tree.fingerprint(root)}, ROUNDS)
        for command in (["init", "-q"], ["add", "."], ["-c", "gc.auto=0", "commit", "-qm", "start"]):
            world.git(*command)
        arms = {"baseline: git status": lambda: world.git("status"), "fingerprint": lambda: tree.fingerprint(root)}
        times |= interleave(arms, ROUNDS)
        for check in ("pytest", "pytest && ruff check"):  # with a linter, every source file is recorded too
            times |= {f"`{check}`: {name}": taken for name, taken in time_a_loop(root, folder, check).items()}
        table(["50,000 files", "ms"], times.items())


def time_a_loop(root, folder, check):
    def write_ten_tests(text):
        for n in range(10):
            (root / f"package{n}/test_0.py").write_text(text)

    def comparison(text, expected):
        def run():
            assert len(compare.weakenings(folder)) == expected

        return lambda: write_ten_tests(text), run

    write_ten_tests(TEST)
    time.sleep(2)  # files written just before arming are always read again
    times = interleave({"record": lambda: record.take(root, folder=folder, name="bench", commands=[check])}, 1)
    arms = {
        "comparison, nothing changed": comparison(TEST, 0),
        "comparison, 10 test files weakened": comparison(TEST.replace("== 7", "== 8"), 10),
        "changed files": lambda: compare.changed_files(folder),
    }
    return times | interleave(arms, ROUNDS)


if __name__ == "__main__":
    main()
