"""What the operations ask of an engine."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from belay.engines.claim import Claim
from belay.engines.context import Context
from belay.model.evidence import Evidence, Moment, Ruling
from belay.model.loop import Loop
from belay.model.replies.changes import ArmingStep, Disarmed
from belay.model.replies.lists import LoopRow, ProposalKind, Suggestion
from belay.model.request import ArmRequest
from belay.model.states import Role
from belay.store.sessions import Session


class Arming(NamedTuple):
    loop: Loop  # as the request asks for it; its id is empty if it is new
    request: ArmRequest
    earlier: Loop | None
    steps: list[ArmingStep]  # the engine adds each one as it is done


class Stop(NamedTuple):
    session_id: str
    attempt: str  # the same when the hook retries this stop after the server failed it
    moment: Callable[[Loop], Moment]  # call it once the evidence is in, which may be hours later
    closing_words: str = ""


class Listing(NamedTuple):
    """The start of an engine's loops. A row is built only if it lands on the page."""

    ranked: list[tuple[int, Callable[[], LoopRow]]]
    total: int


class Signal(NamedTuple):
    """A sign that some work could use a loop."""

    kind: ProposalKind
    identity: tuple[str | float, ...]  # its id is the hash of these, so a dismissal lasts until they change
    cwd: str  # the project that it concerns, if that is known
    describe: Callable[[], Suggestion]  # called only for the few that are shown


class Engine(Protocol):
    runs_checks: bool  # belay runs the checks and keeps the record; otherwise the engine assesses its own goals

    def find(self, context: Context, name: str) -> Loop | None:
        """Return the loop with this slug or id."""

    def claim(self, context: Context, session: Session) -> Claim:
        """Say which loop holds the caller's session. Every tool call asks."""

    def lingering(self, context: Context, loop_id: str) -> Loop | None:
        """Return the loop with this id if it has ended in a way that leaves its gate on."""

    def pinned_session(self) -> str | None:
        """Return the session that a terminal should look from, when it has no loop to go by."""

    def evidence(self, context: Context, loop: Loop) -> Evidence:
        """Return what a stop would find if nothing changed before it. Nothing is run."""

    def listing(self, context: Context, *, limit: int) -> Listing: ...

    def signals(self, context: Context, *, now: float) -> tuple[list[Loop], Iterable[Signal]]:
        """Return the paused loops that could go on, and the signs of work that nobody is driving."""

    def arm(self, context: Context, arming: Arming) -> tuple[Loop, list[str]]:
        """Arm the loop. Return it, and warnings for the user."""

    def stop(self, context: Context, loop: Loop, stop: Stop) -> Ruling:
        """Gather the evidence, decide, and record the outcome once however often the stop is retried."""

    def resume(self, context: Context, loop: Loop, role: Role) -> Loop: ...

    def disarm(self, context: Context, loop: Loop, role: Role) -> Disarmed: ...
