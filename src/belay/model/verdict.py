"""What a stop can come to."""

from typing import Literal, NamedTuple, get_args

from belay.model.states import Cause, Event, State

# Why no loop holds a session.
Absence = Literal["keyoku-absent", "paused", "no-focus", "scope-mismatch", "goal-missing"]

# Why an engine that keeps its own goals has nothing to hold.
Closure = Literal[
    "converged",
    "goal-blocked",
    "goal-abandoned",
    "goal-closed",
    "goals-unreadable",
    "not-autonomous",
    "iterations-exhausted",
]

# Why evidence that belay did not gather itself is no ground for an ordinary hold.
Unclear = Literal["stale-block", "unmet-unknown", "stale-spent", "unmet-unknown-spent", "nothing-unmet"]

Hold = Literal["block", "weakened", "review-due", "review-rejected"]
Nudge = Literal["stale-block", "unmet-unknown", "next-task", "restore-best"]  # sends the agent back, and spends no hold
Release = Literal[
    "loop-paused",
    "plan-mode",
    "subagent-running",
    "background-wait",
    "budget-wait",
    "cancelled",
    "budget-floor",
    "time-exhausted",
    "cost-exhausted",
    "continuations-exhausted",
    "task-stuck",
    "plan-ended",
    "not-rolled-back",
]
Kind = Literal[State, Absence, Closure, Unclear, Hold, Nudge, Release]


class Verdict(NamedTuple):
    kind: Kind
    event: Event | None = None  # what it does to the loop's state
    cause: Cause = ""

    @property
    def spends_a_hold(self) -> bool:
        return self.kind in get_args(Hold)

    @property
    def sends_back(self) -> bool:
        return self.spends_a_hold or self.kind in get_args(Nudge)
