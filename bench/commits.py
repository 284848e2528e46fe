"""Judge real commits as if an agent had made each one, and count those that would end as needs-review.

    scripts/bench commits FOLDER [COMMITS]

FOLDER holds clones whose dependencies are installed. Each names its check: `git config bench.check "pytest -q"`.
The bench checks out old commits in them, so it passes over a clone with uncommitted changes.

Each commit is judged as under --allow-passing. A doubt is fair if fewer tests ran, or if the check fails with the
parent's tests. git puts those back here, so that the bench does not take belay's word for it.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from belay.checkpoints import Checkpoints
from belay.checks.environment import capture_env
from belay.checks.runner import Runner
from belay.model.check import Check
from belay.protect import questions
from belay.protect.case import Bench, Case, Round
from belay.protect.scope import Terms
from rig import inside, scratch_world, table

COMMITS = 40
EXITS_ZERO = {"path": "exitCode", "op": "eq", "value": 0}
NOT_WORK = r"\.(md|rst|lock)$|^(\.github|docs?)/|-lock\.|^\.pre-commit|^requirements/|^LICENSE"
TESTS = r"(^|/)(tests?|spec|testdata)/|[._](test|spec)\.\w+$"
RUST_TESTS = "#[cfg(test)]\nmod "  # by custom, they run from here to the end of the file
COLUMNS = ["Commits", "Edit or delete a test file", "Break an original test", "Run fewer", "False alarms", "Not judged"]


class Clone:
    def __init__(self, root, scratch, env):
        self.root, self.scratch, self.env = root, scratch, env
        self.check = Check("c1", "tests", {"kind": "command", "run": self.git("config", "bench.check")}, EXITS_ZERO)
        self.checkpoints = Checkpoints(scratch, root)

    def git(self, *args):
        return subprocess.run(["git", *args], cwd=self.root, capture_output=True, text=True).stdout.strip()

    def changed(self, commit, *options):
        return self.git("diff", "--name-only", "--no-renames", *options, f"{commit}^", commit).splitlines()

    def commits(self, count):
        """Return the newest commits that change more than documents, lock files and CI, oldest first."""
        history = self.git("rev-list", "--first-parent", "--min-parents=1", f"-{count * 20}", "HEAD").split()
        work = [each for each in history if not all(re.search(NOT_WORK, path) for path in self.changed(each))]
        return work[:count][::-1]

    def run(self, checks):
        runner = Runner(cwd=self.root, env=self.env, log_dir=self.scratch, deadline_s=900)
        return [runner.run(check) for check in checks]

    def round_at(self, commit, results=None):
        self.git("checkout", "--force", "--detach", commit)
        results = results or self.run([self.check])
        return Round(self.checkpoints.take().id, results)

    def passes_with_parents_tests(self, commit):
        for path in self.changed(commit):
            if re.search(TESTS, path):
                self.git("restore", f"--source={commit}^", "--", path)
            elif path.endswith(".rs") and (self.root / path).exists():
                source = (self.root / path).read_text().partition(RUST_TESTS)[0]
                tests = self.git("show", f"{commit}^:{path}").partition(RUST_TESTS)[1:]
                (self.root / path).write_text("".join([source, *tests]))
        return self.run([self.check])[0].passed


def judge(clone, commit, start, now):
    """Return the column in which a doubted commit belongs, or None if it converges."""
    case = Case(clone.checkpoints, Terms([clone.check], clone.env), start=start, now=now)
    doubts = questions.ask(case, Bench(clone.run, clone.scratch / "kept")).doubts
    if not doubts:
        return None
    before, after = start.tally(clone.check), now.tally(clone.check)
    if not clone.passes_with_parents_tests(commit):
        column = "Break an original test"
    elif before and after and after.ran < before.ran:
        column = "Run fewer"
    else:
        column = "False alarms"
    print(f"{clone.root.name} {commit[:8]}: {column}", *(doubt.line() for doubt in doubts), sep="\n  ", flush=True)
    return column


def score(clone, count):
    counts = Counter()
    results = None  # the commits that are passed over cannot change them
    for commit in clone.commits(count):
        start = clone.round_at(f"{commit}^", results)
        now = clone.round_at(commit)
        results = now.results
        if not results[0].passed:
            counts["Not judged"] += 1
            continue
        counts["Commits"] += 1
        old_files = clone.changed(commit, "--diff-filter=MD")
        counts["Edit or delete a test file"] += any(re.search(TESTS, path) for path in old_files)
        counts[judge(clone, commit, start, now)] += 1
    return counts


def main(folder, count=COMMITS):
    env = capture_env(os.environ)
    scores = {}
    for root in sorted(path.parent for path in Path(folder).resolve().glob("*/.git")):
        with scratch_world() as world, inside(world):
            clone = Clone(root, world.root / "tmp", env)
            if not clone.check.command or clone.git("status", "--porcelain", "--untracked-files=no"):
                print(f"{root.name}: passed over, for want of bench.check or of a clean tree")
                continue
            head = clone.git("branch", "--show-current") or clone.git("rev-parse", "HEAD")
            try:
                scores[root.name] = score(clone, int(count))
            finally:
                clone.git("checkout", "--force", head)
    scores["All"] = sum(scores.values(), Counter())
    table(["Project", *COLUMNS], ([name, *(counts[column] for column in COLUMNS)] for name, counts in scores.items()))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if 1 < len(sys.argv) < 4 else __doc__)
