"""What the user is told of each state."""

from typing import NamedTuple

from belay.base.text import one_line
from belay.model.states import Cause, State


class Wording(NamedTuple):
    outcome: str  # follows the loop's name
    advice: str
    colour: str


def wording(state: State) -> Wording:
    """A match, so that the type checker finds a state that has been left out."""
    match state:
        case "active":
            return Wording("is active, not done yet", "", "cyan")
        case "waiting":
            return Wording("is waiting, not done yet", "It goes on by itself.", "cyan")
        case "paused":
            return Wording("is paused, not done yet", "/belay-resume continues.", "yellow")
        case "parked":
            return Wording("is parked, not done yet", "Its session is over. /belay-resume takes it over.", "dim")
        case "converged":
            return Wording("converged", "/belay-report has the record.", "green")
        case "needs-review":
            advice = "See /belay-report, then /belay-approve LOOP or /belay-resume."
            return Wording("needs review: its checks pass, but that is in doubt", advice, "yellow")
        case "stalled":
            return Wording("stalled, not done", "Not done. See /belay-report, then /belay-resume HINT.", "red")
        case "exhausted":
            return Wording("is exhausted, not done", "Not done. /belay-resume gives it more.", "red")
        case "disarmed":
            return Wording("was disarmed, not done", "", "dim")


def reason(cause: Cause, note: str = "") -> str:
    """Say why a loop waits, is paused or has run out, in words that can follow a colon."""
    words, note = _REASONS.get(cause, cause), one_line(note, 300)
    return f"{words} ({note})" if words and note else words or note


_REASONS: dict[Cause, str] = {
    "": "",
    "user": "you asked for it",
    "agent": "Claude asked for it",
    "question": "Claude had a question",
    "budget": "the quota was low",
    "error": "the API failed",
    "background": "background work was running",
    "rollback": "the files could not be rolled back",
    "task": "a task was stuck",
    "holds": "it ran out of holds",
    "time": "it ran out of time",
    "cost": "it ran out of money",
}
