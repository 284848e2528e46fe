"""How far a loop's work has got."""

from typing import Literal, NamedTuple

from belay.model.check import Check
from belay.model.doubt import Findings
from belay.model.result import Result
from belay.model.review import Review
from belay.model.states import Cause, State
from belay.model.task import Commit, Task

TaskStatus = Literal["pending"] | State


class Step(NamedTuple):
    """One task of a plan, and what has become of it."""

    number: int  # from 1
    task: Task
    status: TaskStatus = "pending"
    attempts: tuple[str, ...] = ()  # how each earlier attempt ended
    set_aside: int | None = None  # the round whose checkpoint has the work that was rolled back
    cause: Cause = ""
    question: str = ""
    start: str = ""  # the checkpoint that it was judged against
    baseline: tuple[Result, ...] | None = None  # kept only while its work is in doubt
    findings: Findings = Findings()
    closing_words: str = ""
    holds: int = 0
    commit: Commit | None = None

    @property
    def is_done(self) -> bool:
        """True if its work stays and its checks guard the later tasks."""
        return self.status in ("converged", "needs-review")


class Scores(NamedTuple):
    """A metric's first and best values."""

    first: float
    best: float
    best_round: int = 0
    best_tree: str = ""  # empty until a round's checks pass
    first_line: str = ""  # the line that the first value was read from


class Protected(NamedTuple):
    """The files that a loop protected when it was armed."""

    tests: int  # with their helpers and data
    named: tuple[str, ...]  # scripts, settings and what belay.toml names
    more: int = 0


class Progress(NamedTuple):
    first: str = ""  # the checkpoint taken at arming
    start: str = ""  # the checkpoint that the current task is judged against
    taken_up: str = ""  # for a task whose earlier work is in doubt, the checkpoint at which this attempt began
    tree: str = ""  # the project's fingerprint after the last run of the checks
    protected: Protected | None = None
    passed_at_arming: bool = False
    proven: bool = False  # a check of the current task failed before its work was done
    findings: Findings = Findings()  # from the last time that every check passed
    closing_words: str = ""  # what the agent said at its last stop

    step: Step | None = None  # the plan's current task
    task_checks: tuple[Check, ...] = ()  # its checks, and those of the tasks that are done
    tasks_converged: int = 0
    last_done: tuple[str, ...] = ()  # the titles of the last few
    commit: Commit | None = None  # of a loop that is no plan

    scores: Scores | None = None
    review: Review | None = None
    reviewed_tree: str = ""  # the tree that the reviewer was shown

    @property
    def as_found(self) -> str:
        """The checkpoint since which every change is this attempt's, to commit or to roll back."""
        return self.taken_up or self.start
