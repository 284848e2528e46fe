"""What the Stop decision goes by. Both engines supply the same kind of evidence."""

from typing import NamedTuple

from belay.keyoku import files as keyoku
from belay.keyoku.files import Goal
from belay.model.budget import Budget
from belay.model.result import Result
from belay.model.weakening import Weakening

_OBSERVATION_LAG_S = 5


class Evidence(NamedTuple):
    results: tuple[Result, ...] | None = None  # None: nobody knows which checks fail
    streak: int = 0
    regressed: frozenset[str] = frozenset()  # checks that passed last time
    weakened: tuple[Weakening, ...] = ()

    goal: Goal | None = None
    assessed_at: float | None = None
    stale_spent: bool = False

    @property
    def failing(self) -> list[Result]:
        return [result for result in self.results or () if not result.passed]


class Moment(NamedTuple):
    """The session's circumstances at a stop."""

    now: float
    budget: Budget = Budget()
    plan_mode: bool = False
    subagent_running: bool = False
    other_worktree: str | None = None
    approved: tuple[str, ...] = ()  # actions that the user has approved and the agent has not yet run


def from_keyoku(goal: Goal | None, *, stale_spent: bool) -> Evidence:
    if goal is None:
        return Evidence()
    seen = keyoku.last_observation(goal.id)
    assessed_at = max(keyoku.epoch(goal.last_assessed_at) or 0, seen.at if seen else 0) or None
    evidence = Evidence(goal=goal, assessed_at=assessed_at, stale_spent=stale_spent)
    if seen is None or (assessed_at or 0) - seen.at > _OBSERVATION_LAG_S:
        return evidence
    criteria = dict.fromkeys(seen.unmet, "") | dict(goal.criteria)
    return evidence._replace(
        results=tuple(_observed(id_, text, id_ not in seen.unmet) for id_, text in criteria.items())
    )


def _observed(criterion_id: str, description: str, passed: bool) -> Result:
    outcome = "passed" if passed else "failed"
    return Result(
        criterion_id, description, passed, outcome, detail="", excerpt="", log=None, duration_s=0, signature=""
    )
