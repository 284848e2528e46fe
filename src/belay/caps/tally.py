"""A session's subagents and searches, as a fold over its events."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

RESERVATION_S = 60
DECAY_S = 3 * 3600

# A blocked stop shows in the transcript before the next few subagents have come and gone, and every spawn looks.
WATCHED_STOPS = 32


class CapEvent(NamedTuple):
    kind: Literal["spawn", "start", "stop", "revive", "search", "search-warning", "reset"]
    at: float
    subject: str = ""  # the tool call or the subagent
    transcript: str = ""
    offset: int = 0  # the transcript's size at the stop


class Stopped(NamedTuple):
    at: float
    transcript: str
    offset: int


class Tally(NamedTuple):
    reserved: tuple[float, ...] = ()
    started: Mapping[str, float] = {}
    stopped: Mapping[str, Stopped] = {}
    searches: int = 0
    search_warned: bool = False

    def at(self, now: float) -> "Tally":
        """Drop what has expired."""
        return self._replace(
            reserved=tuple(at for at in self.reserved if now - at < RESERVATION_S),
            started={agent: at for agent, at in self.started.items() if now - at < DECAY_S},
            stopped={agent: stop for agent, stop in self.stopped.items() if now - stop.at < DECAY_S},
        )

    @property
    def live(self) -> int:
        return len(self.reserved) + len(self.started)


def after(tally: Tally, event: CapEvent) -> Tally:
    tally = tally.at(event.at)
    agent = event.subject
    others_started = {name: at for name, at in tally.started.items() if name != agent}
    others_stopped = {name: stop for name, stop in tally.stopped.items() if name != agent}
    match event.kind:
        case "spawn":
            return tally._replace(reserved=(*tally.reserved, event.at))
        case "start" | "revive":
            # A start does not say which call made it, so it takes the oldest reservation.
            is_new = event.kind == "start" and agent not in tally.started
            reserved = tally.reserved[1:] if is_new else tally.reserved
            return tally._replace(reserved=reserved, started=others_started | {agent: event.at}, stopped=others_stopped)
        case "stop":
            stops = [*others_stopped.items(), (agent, Stopped(event.at, event.transcript, event.offset))]
            return tally._replace(started=others_started, stopped=dict(stops[-WATCHED_STOPS:]))
        case "search":
            return tally._replace(searches=tally.searches + 1)
        case "search-warning":
            return tally._replace(search_warned=True)
        case "reset":
            return Tally(searches=tally.searches, search_warned=tally.search_warned)
