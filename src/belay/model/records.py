"""What is kept of a loop's past."""

from typing import Literal, NamedTuple

from belay.model.result import Result
from belay.model.states import Cause, Event, Role, State

Occasion = Literal["arm", "task", "stop", "assess", "set-aside"]
Policy = Literal["loop", "gate", "approval", "caps"]


class Round(NamedTuple):
    """One run of the checks. The store gives it its number; arming's is 0."""

    at: float
    occasion: Occasion
    results: tuple[Result, ...]
    session_id: str | None = None
    checkpoint: str = ""
    task: int | None = None
    value: float | None = None  # the metric's
    number: int = 0
    rolled_back_to: str = ""  # the checkpoint that belay put in place of this round's tree


class Happening(NamedTuple):
    """A line of a loop's journal: a change of state, or something that the morning's reader should know of."""

    at: float
    kind: Literal[
        Event, "amend", "restore", "set-aside", "put-back", "turned-back", "moved", "picked-up", "compacted", "failed"
    ]
    role: Role = "belay"
    state: State | None = None  # what the loop became
    cause: Cause = ""
    note: str = ""
    paths: tuple[str, ...] = ()
    way_back: str = ""  # the command that undoes it
    round: int | None = None  # the round that has the files as they were before it


class Request(NamedTuple):
    """A tool call that the gate turned back while nobody was there."""

    id: int
    at: float
    loop_id: str
    cwd: str
    action: str  # masked and cut for display; a call is matched by its digest
    reason: str
    state: Literal["waiting", "approved", "used", "rejected", "outdated"]


class Decision(NamedTuple):
    """A row of the decision log."""

    at: float
    session_id: str | None
    policy: Policy
    answer: str
    reason: str
    excerpt: str
    loop_id: str | None
