"""Where a loop stands."""

from typing import NamedTuple

from belay.base.config import Config
from belay.model.budget import Budget
from belay.model.evidence import Ruling
from belay.model.loop import Loop
from belay.model.replies.stack import Stack
from belay.model.verdict import Absence


class CapsUsed(NamedTuple):
    apply: bool
    subagents: int | None  # None: no session is known
    searches: int | None


class Unseen(NamedTuple):
    """A loop in this project that has something for the user."""

    loop: Loop
    requests: int


class Status(NamedTuple):
    ruling: Ruling | None  # what a stop would come to; None if there is no loop to show
    absence: Absence  # why there is none
    session_id: str | None
    gate_on: bool
    requests_waiting: int
    budget: Budget
    caps: CapsUsed
    left_behind: tuple[str, ...]
    unseen: Unseen | None  # only where there is no loop to show
    proposals_open: int
    stack: Stack
    config: Config
    warnings: tuple[str, ...]
