"""What the user and the agent are told about a wait."""

from belay.base.text import duration, one_line
from belay.model.evidence import Ruling
from belay.model.loop import Loop
from belay.model.states import Cause
from belay.views.parts import about, clock

_AWAITED: dict[Cause, str] = {
    "error": "an API error to pass",
    "budget": "the quota to reset",
    "background": "background work",
}
PICKED_UP = "The turn ended while the loop was not done. Carry on with its objective."


def awaited(loop: Loop) -> str:
    """Say what a waiting loop waits for, and until when."""
    until = f" until {clock(loop.wait.until)}" if loop.wait else ""
    return f"waiting for {_AWAITED.get(loop.cause, 'its turn')}{until}"


def began(ruling: Ruling) -> str:
    if ruling.loop.state != "waiting":  # the user was quicker
        return ""
    return about(ruling.loop, f"is {awaited(ruling.loop)}. That costs no hold, and it goes on by itself.")


def paused(loop: Loop) -> str:
    return about(loop, f"is paused: {one_line(loop.note, 300).rstrip('.')}. /belay-resume continues.")


def in_plan_mode(ruling: Ruling) -> str:
    if not ruling.verdict.event:
        return ""
    return about(ruling.loop, "is paused, because only you can end plan mode. Your next message resumes it.")


def presence(loop: Loop, *, attended: bool, now: float) -> str:
    """Tell the agent whether anyone is there, and how long the loop has."""
    if attended:
        who = "The user is there to answer."
    else:
        who = "Nobody is there to answer, so make the safest choice yourself where you can."
    if loop.bounds.max_time_s is None:
        return f"{who} There is no time limit."
    left = max(loop.counts.clock_from + loop.bounds.max_time_s - now, 0)
    return f"{who} The loop has {duration(round(left))} left."


def woken(loop: Loop, *, now: float) -> str:
    """Return the opening of the brief with which the agent is woken."""
    if loop.wait is None:
        return PICKED_UP
    waited = duration(now - loop.wait.since)
    if loop.wait.cause == "background":
        return (
            f"Check-in: you have waited {waited} for background work. See how it is getting on. If it is stuck, or "
            "the objective does not need it, end it and carry on. Otherwise just stop, and belay goes on waiting."
        )
    return f"The loop waited {waited} for {_AWAITED[loop.wait.cause]}. Carry on with its objective."
