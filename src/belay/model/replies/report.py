"""The record of a loop."""

from typing import NamedTuple

from belay.model.doubt import Doubt
from belay.model.loop import Loop
from belay.model.progress import Step
from belay.model.records import Decision, Happening, Request, Round


class ChangedFile(NamedTuple):
    change: str
    path: str


class Report(NamedTuple):
    loop: Loop
    elapsed_s: float
    rounds: tuple[Round, ...]
    steps: tuple[Step, ...]
    journal: tuple[Happening, ...]
    doubts: tuple[Doubt, ...]
    gate: tuple[Decision, ...]
    waiting: tuple[Request, ...]
    changed: tuple[ChangedFile, ...] | None  # None: the record of its files has been removed
    restore: str | None

    @property
    def last_failure(self) -> Round | None:
        failed = [round_ for round_ in self.rounds if not all(result.passed for result in round_.results)]
        return failed[-1] if failed else None
