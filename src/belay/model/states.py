"""The states of a loop and the ways between them. Markers, queries, listings and views all derive from here."""

from typing import Literal, NamedTuple

State = Literal[
    "active",
    "waiting",
    "paused",
    "parked",
    "converged",
    "needs-review",
    "stalled",
    "exhausted",
    "disarmed",
]
Event = Literal[
    "arm",
    "wait",
    "wake",
    "pause",
    "answer",
    "move-on",
    "resume",
    "park",
    "return",
    "adopt",
    "converge",
    "doubt",
    "accept",
    "reopen",
    "stall",
    "exhaust",
    "disarm",
]
Bound = Literal["holds", "time", "cost"]
Hindrance = Literal["budget", "error", "background", "rollback", "task"]  # what belay itself waits or pauses for
Cause = Literal["", "user", "agent", "question", Hindrance, Bound]

# "agent" is the loop's own and "stranger" another session's. "approved" is either, once the user has seen its call.
Role = Literal["user", "approved", "agent", "stranger", "belay"]


class Traits(NamedTuple):
    holds: bool
    gate: Literal["on", "until-typed", "off"]
    resumable: bool


STATES: dict[State, Traits] = {
    "active": Traits(holds=True, gate="on", resumable=True),
    "waiting": Traits(holds=False, gate="on", resumable=True),
    "paused": Traits(holds=False, gate="on", resumable=True),
    "parked": Traits(holds=False, gate="off", resumable=True),
    "converged": Traits(holds=False, gate="until-typed", resumable=False),
    "needs-review": Traits(holds=False, gate="until-typed", resumable=True),
    "stalled": Traits(holds=False, gate="until-typed", resumable=True),
    "exhausted": Traits(holds=False, gate="until-typed", resumable=True),
    "disarmed": Traits(holds=False, gate="off", resumable=False),
}
EVERY = tuple(STATES)
LIVE = tuple(state for state in STATES if STATES[state].gate == "on")
RUNNING: tuple[State, ...] = ("active", "waiting")
ENDINGS = tuple(state for state in STATES if STATES[state].gate == "until-typed")
UNFINISHED = tuple(state for state in STATES if STATES[state].resumable)


class Transition(NamedTuple):
    event: Event
    sources: tuple[State, ...]
    target: State
    roles: tuple[Role, ...]
    refills: bool = False  # the holds, time and cost start again
    only_after: tuple[Cause, ...] = ()  # if given, it applies only to a loop with one of these causes
    keeps_cause: bool = False


_BELAY: tuple[Role, ...] = ("belay",)
_THE_USER: tuple[Role, ...] = ("user", "approved")
_PAUSES: tuple[Cause, ...] = ("user", "agent", "question", "budget", "error", "background", "rollback", "task")

# Of the rows for an event, the first that fits applies.
TRANSITIONS = (
    Transition("arm", EVERY, "active", _THE_USER, refills=True),
    Transition("wait", RUNNING, "waiting", _BELAY),
    Transition("wake", ("waiting",), "active", _BELAY),
    Transition("pause", LIVE, "paused", ("user", "agent", "belay")),
    Transition("answer", ("paused",), "active", ("user",), only_after=("question",)),
    Transition("move-on", ("paused",), "active", _BELAY, only_after=("question",)),
    Transition("resume", UNFINISHED, "active", ("user",), refills=True),
    Transition("resume", ("paused",), "active", ("agent",)),
    Transition("resume", ("paused",), "active", ("stranger",), only_after=("budget",)),
    Transition("park", ("paused",), "parked", _BELAY, keeps_cause=True),
    Transition("park", LIVE, "parked", _BELAY),
    Transition("return", ("parked",), "paused", _BELAY, only_after=_PAUSES, keeps_cause=True),
    Transition("return", ("parked",), "active", _BELAY),
    Transition("adopt", ("parked",), "active", ("agent", "stranger"), only_after=("", "agent", "budget", "error")),
    Transition("converge", ("active",), "converged", _BELAY),
    Transition("doubt", ("active",), "needs-review", _BELAY),
    Transition("accept", ("needs-review",), "converged", _THE_USER),
    Transition("reopen", ("converged",), "active", _BELAY),
    Transition("stall", RUNNING, "stalled", _BELAY),
    Transition("exhaust", RUNNING, "exhausted", _BELAY),
    Transition("exhaust", ("paused",), "exhausted", _BELAY, only_after=("agent", "question")),
    Transition("disarm", ("converged",), "converged", _THE_USER, keeps_cause=True),  # what was measured stays on record
    Transition("disarm", EVERY, "disarmed", _THE_USER),
)


def find_transition(event: Event, state: State, cause: Cause, role: Role) -> Transition | None:
    """Return the row that lets *role* apply *event* to a loop in this *state*, if there is one."""
    for row in TRANSITIONS:
        fits_cause = not row.only_after or cause in row.only_after
        if row.event == event and state in row.sources and role in row.roles and fits_cause:
            return row
    return None
