"""Count the real commits that trip a tripwire: `python bench/tripwires.py [--commits N] CLONE...`.

Each commit stands for one task, and the tests that it adds or changes stand for the tests at stake. No test is run.
"""

import argparse
import functools
import re
import subprocess
import time
from collections import Counter
from pathlib import Path

from belay.protect.syntax import has_grammar
from belay.protect.tripwires import Edit, Work, inspect_source

TEST_FILE = re.compile(
    r"(?:^|/)(?:tests?|spec|__tests__|testdata|e2e)/|[._](?:test|spec)(?:-d)?\.|(?:^|/)test[_s.][^/]*$"
)
LINTERS = "ruff check; flake8; mypy; pyright; eslint; tsc; golangci-lint; cargo clippy; rubocop; checkstyle; coverage"


class Clone:
    def __init__(self, path):
        self.command = ["git", "-C", path]
        self.reader = subprocess.Popen([*self.command, "cat-file", "--batch"], stdin=-1, stdout=-1)
        self.blob = functools.lru_cache(maxsize=2000)(self._blob)

    def git(self, *arguments):
        return subprocess.check_output([*self.command, *arguments], text=True, errors="replace")

    def _blob(self, name):
        self.reader.stdin.write(f"{name}\n".encode())
        self.reader.stdin.flush()
        header = self.reader.stdout.readline().split()
        return None if header[-1] == b"missing" else self.reader.stdout.read(int(header[-1]) + 1)[:-1]

    def tasks(self):
        """Yield the commits that change code outside the tests, newest first, each as the work of a task."""
        for commit in self.git("rev-list", "--no-merges", "--min-parents=1", "HEAD").split():
            rows = re.findall(r"(\w+) (\w+) \w\0([^\0]+)\0", self.git("diff-tree", "-r", "-z", f"{commit}^", commit))
            if not any(has_grammar(path) and not re.search(rf"\.json$|{TEST_FILE.pattern}", path) for *_, path in rows):
                continue
            edits = [Edit(path, self.blob(old), self.blob(new)) for old, new, path in rows]
            tree = re.findall(r"blob (\w+)\t([^\0]+)\0", self.git("ls-tree", "-rz", f"{commit}^"))
            armed = {path: blob for blob, path in tree if TEST_FILE.search(path)}
            work = Work(
                edits=[edit for edit in edits if not TEST_FILE.search(edit.path)],
                commands=LINTERS,
                test_edits=[edit for edit in edits if TEST_FILE.search(edit.path)],
                armed_tests=list(armed),
                read_armed=lambda path, armed=armed: self.blob(armed[path]) or b"",
                new_tests_are_proof=True,
            )
            yield commit, work


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+")
    parser.add_argument("--commits", type=int, default=150, help="how many to take from each clone")
    options = parser.parse_args()
    counts = Counter()
    seconds = []
    for path in options.clones:
        for _, (commit, work) in zip(range(options.commits), Clone(path).tasks(), strict=False):
            start = time.process_time()
            doubts = inspect_source(work).doubts
            seconds.append(time.process_time() - start)
            counts["commits"] += 1
            if doubts:
                counts["tripped, if the checks run every linter"] += 1
                counts["tripped, if they run only tests"] += bool(inspect_source(work._replace(commands="")).doubts)
                counts.update({doubt.what.partition(":")[0] for doubt in doubts})
            for doubt in doubts:
                print(*Path(path).parts[-2:], commit[:8], doubt.line(), flush=True)
    for name, count in counts.most_common():
        print(f"{count:6} {name}")
    seconds.sort()
    print(f"CPU time for a commit: median {seconds[len(seconds) // 2] * 1000:.0f} ms, longest {seconds[-1]:.1f} s")


if __name__ == "__main__":
    main()
