"""What the user asked of a loop."""

from typing import Literal, NamedTuple

from belay.model.check import Check


class Bounds(NamedTuple):
    max_holds: int = 0  # for each task
    max_time_s: float | None = None
    max_cost: float | None = None


class Options(NamedTuple):
    """A flag whose field is here, or in Bounds, is stored with the loop and kept when it is armed again."""

    unattended: bool = False
    allow_test_edits: bool = False
    allow_passing: bool = False
    commit: bool = False
    review: bool = False
    known_failures: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()  # patterns that the gate lets through


class Plan(NamedTuple):
    """The tasks have a table of their own, so that a long plan costs a tool call nothing."""

    path: str
    size: int


class Metric(NamedTuple):
    check: Check  # its command prints the number
    direction: Literal["minimize", "maximize"]
    target: float | None = None

    def beats(self, value: float, other: float) -> bool:
        return value < other if self.direction == "minimize" else value > other

    def is_reached_by(self, value: float) -> bool:
        return self.target is not None and not self.beats(self.target, value)


class Spec(NamedTuple):
    objective: str = ""
    constraints: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()  # the loop's own, which guard every task
    plan: Plan | None = None
    metric: Metric | None = None
    bounds: Bounds = Bounds()
    options: Options = Options()
