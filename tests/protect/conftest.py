import pytest

from belay.checkpoints import Checkpoints
from belay.model.check import Check
from belay.model.result import Result
from belay.protect import as_armed, questions
from belay.protect.case import Case, Round
from belay.protect.reach import Project
from belay.protect.scope import Scope, Terms


def write(world, files):
    """None deletes a file, and a pair replaces text in it."""
    for name, content in files.items():
        path = world.project / name
        if content is None:
            path.unlink()
        elif isinstance(content, tuple):
            assert content[0] in path.read_text()
            path.write_text(path.read_text().replace(*content))
        else:
            world.write(name, content)


class Study:
    """A project before and after some edits, with checks that are read and never run."""

    def __init__(self, world):
        self.world = world

    def arm(self, files, *commands, root="", **terms):
        write(self.world, files)
        checks = [Check(f"c{n}", line, {"kind": "command", "run": line}, {}) for n, line in enumerate(commands)]
        self.terms = Terms(checks, self.world.env, **terms)
        self.checkpoints = Checkpoints(self.world.root / "tmp", self.world.project / root)
        self.checkpoints.include(Scope(Project(self.checkpoints.root, self.world.env), self.terms).above())
        self.start = Round(self.checkpoints.take().id, [])

    def after(self, files):
        write(self.world, files)
        return Case(self.checkpoints, self.terms, start=self.start, now=Round(self.checkpoints.take().id, []))

    def compared(self, files):
        return questions.compare_unswappable(self.after(files))

    def taken_back(self, files):
        """Return, for each command that would run again, the files that would be as armed for it."""
        runs = {}

        class Passing:
            def run(self, checks, undone):
                for check in checks:
                    runs.setdefault(check.command, set()).update(edit.path for edit in undone)
                return {check.id: Result(check.id, "", True, "passed", "", "", None, 0, "") for check in checks}

        as_armed.judge(self.after(files), Passing())
        return runs


@pytest.fixture
def study(world):
    return Study(world)


@pytest.fixture
def edit(world):
    return lambda files: write(world, files)
