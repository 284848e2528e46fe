"""What a loop is, and the states that it moves through."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from belay.base import paths
from belay.base.config import AskPattern
from belay.model.check import Check
from belay.model.weakening import Weakening

State = Literal["active", "paused", "parked", "converged", "needs-review", "stalled", "exhausted", "disarmed"]
LIVE: tuple[State, ...] = ("active", "paused")
RESUMABLE: tuple[State, ...] = ("needs-review", "stalled", "exhausted")  # ended, but not for good
ENDINGS: tuple[State, ...] = ("converged", *RESUMABLE)  # after these the gate lasts until the user next types


class Loop(NamedTuple):
    """For a keyoku goal this holds only what keyoku has no place for, and `id` is the goal's."""

    id: str
    slug: str
    engine: Literal["embedded", "keyoku"] = "embedded"
    objective: str = ""
    constraints: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()

    session_id: str | None = None  # None: every session under cwd
    cwd: str = ""  # where the checks run
    root: str = ""  # the project, to the gate
    env: Mapping[str, str] = {}
    log_dir: str = ""

    armed_at: float = 0
    armed_by: str | None = None  # None: a keyoku goal that was focused by hand
    passed_at_arming: bool = False
    unattended: bool = False
    protected: bool = False
    ask_patterns: tuple[AskPattern, ...] = ()

    max_holds: int = 0
    max_time_s: float | None = None
    max_cost: float | None = None
    holds: int = 0
    clock_from: float = 0
    spent: float = 0

    state: State = "active"
    changed_at: float = 0
    cause: str = ""  # who paused it (user, agent, budget), or which bound it ran out of (holds, time, cost)
    note: str = ""

    streak: int = 0  # stops in a row with the same failures and no file changed
    tree: str = ""  # the project's fingerprint after the last run of the checks
    weakened: tuple[Weakening, ...] = ()  # what the agent has been told about

    @property
    def scope(self) -> str:
        return "session" if self.session_id else "global"

    @property
    def unfinished(self) -> bool:
        return self.state not in ("converged", "disarmed")

    @property
    def proposal_id(self) -> str | None:
        return (self.armed_by or "").partition("proposal:")[2] or None

    @property
    def folder(self) -> Path:
        """Where the record of its protected files is kept."""
        return paths.belay_dir() / "loops" / self.id

    def enter(self, state: State, *, now: float, cause: str = "", note: str = "") -> "Loop":
        return self._replace(state=state, changed_at=now, cause=cause, note=note)

    def refilled(self, *, now: float) -> "Loop":
        return self._replace(holds=0, clock_from=now, spent=0, streak=0, weakened=())


class Caller(NamedTuple):
    """Who asks for an operation, and from where."""

    actor: Literal["user", "agent"]
    session_id: str | None
    cwd: str
    project_dir: str = ""  # where the session was started, wherever the agent has gone since
    may_prompt: bool = True  # False if Claude Code's own permission mode is known never to wait for an answer
