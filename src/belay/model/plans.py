"""What the end of a task means for its plan."""

from collections.abc import Sequence

from belay.model.progress import Step, TaskStatus
from belay.model.states import Event
from belay.model.verdict import Verdict

MAX_SET_ASIDE = 3  # in a row

_EVENTS: dict[TaskStatus, Event] = {
    "needs-review": "doubt",
    "stalled": "stall",
    "exhausted": "exhaust",
    "paused": "pause",
}
_STATES = {event: state for state, event in _EVENTS.items()}


def task_status(verdict: Verdict) -> TaskStatus | None:
    """Return the status in which *verdict* leaves a task. None: it goes on, or what stops it stops the whole plan."""
    if verdict.event == "converge":
        return "converged"
    if verdict.event in _STATES and verdict.cause in ("", "holds", "question"):
        return _STATES[verdict.event]
    return None


def first_unconverged(plan: Sequence[Step]) -> Step | None:
    return next((step for step in plan if step.status != "converged"), None)


def ending(plan: Sequence[Step]) -> Verdict:
    """A plan converges only if every task did. Otherwise it takes the state of the first that did not."""
    step = first_unconverged(plan)
    if step is None:
        return Verdict("plan-ended", "converge")
    return Verdict("plan-ended", _EVENTS.get(step.status, "stall"), step.cause)
