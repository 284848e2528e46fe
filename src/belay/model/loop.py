"""A loop: its specification, its place, its refillable counts and its lifetime totals."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from belay.base import paths
from belay.base.config import AskPattern
from belay.model.check import Check
from belay.model.doubt import Doubt
from belay.model.progress import Progress
from belay.model.spec import Bounds, Options, Spec
from belay.model.states import LIVE, STATES, Cause, Event, Role, State, find_transition

EngineName = Literal["embedded", "keyoku"]


class Place(NamedTuple):
    session_id: str | None = None  # None: every session under cwd
    cwd: str = ""  # where the checks run
    root: str = ""  # the project, to the gate
    env: Mapping[str, str] = {}
    log_dir: str = ""
    ask_patterns: tuple[AskPattern, ...] = ()
    armed_cwd: str = ""  # with armed_root, where the user looks for a loop that has followed the agent to a worktree
    armed_root: str = ""
    env_digest: str = ""  # of `env` in belay.toml, whose values are read for each round


class Counts(NamedTuple):
    """What is held against the bounds. Only the user's resume starts these again."""

    clock_from: float = 0
    spent: float = 0
    holds: int = 0
    streak: int = 0  # stops in a row with the same failures and no file changed
    doubts_told: tuple[Doubt, ...] = ()  # each gets one hold
    set_aside: int = 0  # tasks in a row
    flat_rounds: int = 0  # rounds since the metric last gained
    asked_for_best: bool = False
    late_calls: int = 0  # tool calls made after the time or money ran out
    review_asked: str = ""  # the tree for which a review was last asked
    rejections: int = 0

    def for_next_task(self) -> "Counts":
        """Holds are counted for each task; time and cost for the whole."""
        return Counts(self.clock_from, self.spent, set_aside=self.set_aside)


class Totals(NamedTuple):
    """What the loop has used in its whole life."""

    since: float = 0
    holds: int = 0
    spent: float = 0


class Wait(NamedTuple):
    """When a waiting loop is next looked at. It outlasts each wake, so that the next wait can be longer."""

    since: float
    until: float
    tries: int = 0
    cause: Cause = ""
    fruitless: int = 0  # check-ins in a row that found nothing changed


class Loop(NamedTuple):
    """For a keyoku goal this holds only what keyoku has no place for, and `id` is the goal's."""

    id: str
    slug: str
    engine: EngineName = "embedded"
    spec: Spec = Spec()
    place: Place = Place()
    counts: Counts = Counts()
    totals: Totals = Totals()
    progress: Progress = Progress()

    armed_at: float = 0
    armed_by: str | None = None  # None: a keyoku goal that was focused by hand

    state: State = "active"
    changed_at: float = 0
    cause: Cause = ""
    note: str = ""  # after the cause "question", the question
    wait: Wait | None = None

    @property
    def session_id(self) -> str | None:
        return self.place.session_id

    @property
    def cwd(self) -> str:
        return self.place.cwd

    @property
    def bounds(self) -> Bounds:
        return self.spec.bounds

    @property
    def options(self) -> Options:
        return self.spec.options

    @property
    def checks(self) -> tuple[Check, ...]:
        """The checks that must pass now, in the order in which they run."""
        return self.spec.checks + self.progress.task_checks

    @property
    def scope(self) -> Literal["session", "global"]:
        return "session" if self.session_id else "global"

    @property
    def is_live(self) -> bool:
        return self.state in LIVE

    @property
    def unfinished(self) -> bool:
        return STATES[self.state].resumable

    @property
    def owes_proof(self) -> bool:
        """True for a feature: no check failed before the work, so passing proves nothing yet."""
        return not (self.progress.proven or self.options.allow_passing or self.spec.metric)

    @property
    def proposal_id(self) -> str | None:
        return (self.armed_by or "").partition("proposal:")[2] or None

    @property
    def folder(self) -> Path:
        """Where its checkpoints are kept."""
        return paths.belay_dir() / "loops" / self.id

    def in_session(self, session_id: str | None) -> "Loop":
        return self._replace(place=self.place._replace(session_id=session_id))

    def after_hold(self) -> "Loop":
        counts = self.counts._replace(holds=self.counts.holds + 1)
        totals = self.totals._replace(holds=self.totals.holds + 1)
        return self._replace(counts=counts, totals=totals)

    def after_spending(self, dollars: float) -> "Loop":
        counts = self.counts._replace(spent=self.counts.spent + dollars)
        totals = self.totals._replace(spent=self.totals.spent + dollars)
        return self._replace(counts=counts, totals=totals)

    def allows(self, event: Event, role: Role) -> bool:
        return find_transition(event, self.state, self.cause, role) is not None

    def after(self, event: Event, role: Role, *, now: float, cause: Cause = "", note: str = "") -> "Loop | None":
        """Return the loop as *event* leaves it, or None if the table does not let *role* do that.

        This is the only code that changes a loop's state. store/transitions.py makes the change last.
        """
        row = find_transition(event, self.state, self.cause, role)
        if row is None:
            return None
        if row.keeps_cause and row.target == self.state:
            return self
        if row.keeps_cause:
            cause, note = self.cause, self.note
        counts = Counts(clock_from=now) if row.refills else self.counts
        wait = self.wait if event in ("wait", "wake", "park", "return") else None
        return self._replace(state=row.target, changed_at=now, cause=cause, note=note, counts=counts, wait=wait)
