"""The record of a loop."""

from typing import Literal, NamedTuple

from belay.model.check import Check
from belay.model.doubt import Doubt
from belay.model.loop import Loop
from belay.model.progress import Step
from belay.model.records import Decision, Happening, Request, Round
from belay.model.replies.restores import Loss

FileChange = Literal["added", "modified", "deleted"]


class ChangedFile(NamedTuple):
    """The counts of lines are None for a binary file, and for an ignored one, which shows only by name."""

    change: FileChange
    path: str
    added: int | None = None
    removed: int | None = None


class LoggedCommit(NamedTuple):
    id: str
    subject: str


class Work(NamedTuple):
    """What has changed in the project since arming."""

    files: tuple[ChangedFile, ...]
    commits: tuple[LoggedCommit, ...] = ()
    branch: str | None = None
    worktree: str | None = None  # where the work is, if that is not where the loop was armed
    losses: tuple[Loss, ...] = ()


class Report(NamedTuple):
    loop: Loop
    elapsed_s: float
    rounds: tuple[Round, ...]
    steps: tuple[Step, ...]
    journal: tuple[Happening, ...]
    doubts: tuple[Doubt, ...]
    gate: tuple[Decision, ...]
    waiting: tuple[Request, ...]
    work: Work | None  # None: its checkpoints or its project are gone
    restore: str | None

    @property
    def last_failure(self) -> Round | None:
        failed = [round_ for round_ in self.rounds if not all(result.passed for result in round_.results)]
        return failed[-1] if failed else None

    @property
    def checks(self) -> tuple[Check, ...]:
        """The checks that must pass now, and then those of the plan's other tasks."""
        of_tasks = (check for step in self.steps for check in step.task.checks)
        return tuple({check.id: check for check in (*self.loop.checks, *of_tasks)}.values())
