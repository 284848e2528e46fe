"""What the user is told of each state."""

from typing import NamedTuple

from belay.model.states import State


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
