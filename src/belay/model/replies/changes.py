"""What an operation on a loop did."""

from typing import Literal, NamedTuple

from belay.model.doubt import Doubt
from belay.model.loop import Loop
from belay.model.progress import Step
from belay.model.replies.status import Status
from belay.model.result import Result

StepName = Literal["scope", "resolve", "autonomy", "spawn", "create", "focus", "arm"]


class ArmingStep(NamedTuple):
    """One step of arming that has been done."""

    name: StepName
    loop: Loop | None = None  # what it found, made or focused


class Armed(NamedTuple):
    loop: Loop
    status: Status
    steps: tuple[ArmingStep, ...]
    warnings: tuple[str, ...]
    plan: tuple[Step, ...] = ()


class Paused(NamedTuple):
    loop: Loop


class Resumed(NamedTuple):
    loop: Loop
    hint: str = ""


class Disarmed(NamedTuple):
    loop: Loop | None  # None: the database could not be read
    unfocused: bool = False
    note: str = ""


class Assessed(NamedTuple):
    loop: Loop
    results: tuple[Result, ...]
    doubts: tuple[Doubt, ...]

    @property
    def passing(self) -> bool:
        return all(result.passed for result in self.results)
