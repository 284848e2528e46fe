"""Begin and end a loop's waits. Each function acts for the caller's session, whose waker goes by its ticket."""

import time
from typing import Literal, NamedTuple

from belay.base.masking import safe
from belay.engines.context import Context
from belay.engines.registry import engine_of
from belay.host import transcript
from belay.host.transcript import UsageLimit
from belay.model import waits
from belay.model.decide import out_of_time_or_money
from belay.model.loop import Loop, Wait
from belay.model.records import Happening
from belay.model.states import RUNNING, Cause
from belay.operations.cover import find_cover
from belay.store import journal, loops, tickets, transitions
from belay.store.tickets import Ticket

_TURN_ENDS_S = 5  # by then the transcript shows whether the turn went on
_WATCHED_S = 1800


class Failure(NamedTuple):
    """The API error that ended a turn."""

    error: str
    message: str
    limit: UsageLimit | None = None

    @property
    def summary(self) -> str:
        """The message's first sentence. The rest is advice for someone who is there."""
        return safe(self.message.partition(". ")[0]) or self.error


class Due(NamedTuple):
    """What came of a ticket."""

    outcome: Literal["woken", "picked-up", "out-of-bounds", "given-up"]
    loop: Loop


def running_loop(context: Context) -> Loop | None:
    """Return the caller's loop if it is active or waiting. Only the loops that belay itself runs can wait."""
    loop = find_cover(context).loop
    return loop if loop and loop.state in RUNNING and engine_of(loop).runs_checks else None


def note_failure(context: Context, loop: Loop, failure: Failure) -> None:
    """Record an error after which the host exits, so that nothing can wait it out."""
    note = f"The run ended on an error that belay cannot wait out under -p: {failure.summary}"
    journal.add(context.store, loop.id, Happening(time.time(), "failed", cause="error", note=note))


def after_failure(context: Context, failure: Failure, *, can_wake: bool) -> Loop | None:
    """Wait for an error to pass, or pause the loop if only the user can cure it. Return the loop."""
    now, limit, note = time.time(), failure.limit, failure.summary
    cause: Cause = "budget" if limit else "error"
    not_before = limit.resets_at + waits.HOST_CONTINUES_S if limit else 0
    is_in_reach = not_before - now < waits.LONGEST_S
    with context.store.transaction():
        if not (loop := running_loop(context)):
            return None
        if can_wake and is_in_reach and waits.may_pass(failure.error, failure.message):
            return begin(context, loop, waits.for_retry(loop, cause, now=now, not_before=not_before), note=note)
        return transitions.apply(context.store, loop, "pause", "belay", cause=cause, note=note)


def begin(context: Context, loop: Loop, wait: Wait, *, note: str) -> Loop:
    with context.store.transaction():
        loop = transitions.apply(context.store, loop._replace(wait=wait), "wait", "belay", cause=wait.cause, note=note)
        tickets.issue(_session(context), Ticket(wait.until, loop.id))
    return loop


def keep_waker(context: Context, loop: Loop) -> None:
    """Keep the session's waker from leaving while the checks run."""
    tickets.issue(_session(context), Ticket(tickets.UNDECIDED, loop.id))


def release_waker(context: Context, *, watch_turn: bool) -> None:
    """Give the waker its time. With *watch_turn*, it picks the loop up if the turn does not go on."""
    loop = running_loop(context)
    if loop and loop.state == "waiting" and loop.wait:
        tickets.issue(_session(context), Ticket(loop.wait.until, loop.id))
    elif loop and watch_turn:
        now = time.time()
        tickets.issue(_session(context), Ticket(now + _TURN_ENDS_S, loop.id, watched_since=now))
    else:
        tickets.cancel(_session(context))


def turn_began(context: Context, loop: Loop, *, answered: bool) -> Loop:
    """End any wait, because the session is at work. Once the model has *answered*, an outage is over too."""
    if loop.state != "waiting" and not (answered and _is_retry(loop.wait)):
        return loop
    with context.store.transaction():
        latest = loops.get(context.store, loop.id) or loop
        if answered and _is_retry(latest.wait):
            latest = loops.save(context.store, latest._replace(wait=None))
        if latest.state != "waiting":
            return latest
        tickets.cancel(_session(context))
        return transitions.apply(context.store, latest, "wake", "belay")


def come_due(context: Context, transcript_path: str) -> Due | None:
    """Use up the session's ticket, if its time has come. None means that the session is to be left alone."""
    session_id, now = _session(context), time.time()
    with context.store.transaction():
        ticket, loop = tickets.get(session_id), running_loop(context)
        if ticket is None or ticket.due > now:
            return None
        if loop is None or loop.id != ticket.loop_id:
            due = None
        elif loop.state == "waiting" and loop.wait:
            due = _end_wait(context, loop, loop.wait, transcript.last_turn(transcript_path), now)
        else:
            due = _look_at_turn(context, loop, ticket, transcript_path, now)
        if tickets.get(session_id) == ticket:
            tickets.cancel(session_id)
    return due


def _look_at_turn(context: Context, loop: Loop, ticket: Ticket, transcript_path: str, now: float) -> Due | None:
    """Pick up a turn that ended by itself. While it has neither ended nor gone on, look again, ever less often."""
    turn, watched_s = transcript.last_turn(transcript_path), now - ticket.watched_since
    if turn == "running" and watched_s < _WATCHED_S:
        if not transcript.has_replied(transcript_path, since=ticket.watched_since):
            tickets.issue(_session(context), ticket._replace(due=now + max(watched_s, _TURN_ENDS_S)))
        return None
    if turn != "ended":
        return None
    if reply := transcript.failed_reply(transcript_path):
        failure = Failure("unknown", transcript.text(reply), transcript.usage_limit(reply))
        failed = after_failure(context, failure, can_wake=True)
        return Due("given-up", failed) if failed and failed.state == "paused" else None
    journal.add(context.store, loop.id, Happening(now, "picked-up"))
    return Due("picked-up", loop)


def _end_wait(context: Context, loop: Loop, wait: Wait, turn: transcript.Turn, now: float) -> Due | None:
    store = context.store
    if turn == "interrupted":
        transitions.apply(store, loop, "pause", "belay", cause="user", note="you cancelled the wait")
        return None
    is_out_of_bounds = out_of_time_or_money(loop, now=now) is not None
    if waits.has_lasted_too_long(wait, now=now) and not is_out_of_bounds:
        note = f"after 12 hours of waiting: {loop.note}"
        return Due("given-up", transitions.apply(store, loop, "pause", "belay", cause=loop.cause, note=note))
    served = loop._replace(wait=wait._replace(until=min(wait.until, now)))
    return Due("out-of-bounds" if is_out_of_bounds else "woken", transitions.apply(store, served, "wake", "belay"))


def _is_retry(wait: Wait | None) -> bool:
    return wait is not None and wait.cause != "background"


def _session(context: Context) -> str:
    return context.caller.session_id or ""
