"""What the Stop decision goes by. Every engine supplies the same kind of evidence."""

from typing import NamedTuple

from belay.model.budget import Budget
from belay.model.doubt import Findings
from belay.model.goal import Goal
from belay.model.loop import Loop
from belay.model.progress import Step
from belay.model.records import Happening
from belay.model.result import Result
from belay.model.verdict import Closure, Unclear, Verdict


class Score(NamedTuple):
    """A metric's value in one round."""

    value: float
    gained: bool = False
    is_best: bool = False  # the tree is as good as the best so far


class Evidence(NamedTuple):
    results: tuple[Result, ...] | None = None  # None: nobody knows which checks fail
    baseline: tuple[Result, ...] = ()  # the results when the current task began
    assessed_at: float | None = None
    tree: str = ""  # the project's fingerprint as the agent left it
    streak: int = 0
    regressed: frozenset[str] = frozenset()  # checks that passed last time
    findings: Findings = Findings()
    score: Score | None = None

    # From an engine that assesses its goals by itself.
    goal: Goal | None = None
    closure: Closure | None = None
    unclear: Unclear | None = None
    nudged: bool = False  # the one hold that asks for a fresh assessment is spent

    @property
    def failing(self) -> list[Result]:
        return [result for result in self.results or () if not result.passed]

    @property
    def passing(self) -> bool:
        """True only if belay saw every check pass."""
        return self.results is not None and not self.failing and self.goal is None


class Background(NamedTuple):
    """The session's work that is still running at a stop."""

    description: str = ""  # empty if there is none
    has_subagent: bool = False
    has_teammate: bool = False  # unlike a subagent, it still counts as running when it is idle

    @property
    def has_agent(self) -> bool:
        return self.has_subagent or self.has_teammate


class Moment(NamedTuple):
    """The session's circumstances at a stop."""

    now: float
    budget: Budget = Budget()
    attended: bool = True
    plan_mode: bool = False
    background: Background = Background()
    can_wake: bool = False  # something will wake the session if the loop waits
    other_worktree: str | None = None
    approved: tuple[str, ...] = ()  # actions that the user has approved and the agent has not yet run


class Handover(NamedTuple):
    """The end of one task of a plan, and what follows it."""

    ended: Step
    loop: Loop  # at its next task, or as it ends
    results: tuple[Result, ...] = ()  # at the next task's start
    rolled: Happening | None = None  # the rollback, if it was set aside
    unconverged: Step | None = None  # at the plan's end, the first task that did not converge


class Ruling(NamedTuple):
    """A verdict with all that it rests on. *loop* is as it was judged, before any hold was counted."""

    verdict: Verdict
    loop: Loop
    evidence: Evidence
    moment: Moment
    handover: Handover | None = None
    put_back: Happening | None = None  # belay restored a metric's best tree before it judged
