"""Pages of loops and of proposals."""

from typing import Literal, NamedTuple

from belay.base.jsonish import Json
from belay.model.goal import Goal
from belay.model.loop import Loop
from belay.model.records import Round

ProposalKind = Literal["resume-ready", "budget-reset", "unfocused-autonomous", "stale-converged", "keyoku-ripe"]
ProposalStatus = Literal["open", "armed", "dismissed"]


class LoopRow(NamedTuple):
    loop: Loop
    focused: bool
    stale_converged: bool
    last_round: Round | None = None
    requests_waiting: int = 0
    goal: Goal | None = None  # the engine's own record, if it keeps one


class Loops(NamedTuple):
    rows: tuple[LoopRow, ...]
    total: int
    next_offset: int | None


class ToolCall(NamedTuple):
    tool: str
    arguments: Json


class Suggestion(NamedTuple):
    """What a proposal says, and how to take it up."""

    summary: str
    evidence: Json  # free-form: whatever its source has to show
    create: Json | None = None  # arguments for belay_loop_create
    action: ToolCall | None = None
    needs_probes: bool = False
    budget_reset: Json | None = None  # evidence that the quota is back as well


class Mark(NamedTuple):
    """What has happened to a proposal."""

    status: ProposalStatus
    created_at: float
    changed_at: float
    surfaced_count: int


class Proposal(NamedTuple):
    id: str
    kind: ProposalKind
    suggestion: Suggestion
    mark: Mark


class Proposals(NamedTuple):
    page: tuple[Proposal, ...]
    total: int
    next_offset: int | None = None


class Dismissed(NamedTuple):
    id: str
