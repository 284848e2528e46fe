"""How long a loop waits, and for what."""

import re

from belay.model.evidence import Ruling
from belay.model.loop import Loop, Wait
from belay.model.states import Cause

RETRY_AFTER_S = (20, 60, 300, 900)
CHECK_IN_AFTER_S = (120, 600, 1800)
LONGEST_S = 12 * 3600
AFTER_RESET_S = 60
HOST_CONTINUES_S = 300  # after a usage limit resets, Claude Code goes on by itself within two minutes, if at all

# No retry cures these. Any other error may pass, including one that Claude Code adds later.
_NEEDS_THE_USER = (
    "authentication_failed",
    "billing_error",
    "invalid_request",
    "model_not_found",
    "oauth_org_not_allowed",
)
_REJECTED = r"API Error: 40[0-4]\b"  # Claude Code calls most of these "unknown"


def may_pass(error: str, message: str) -> bool:
    return error not in _NEEDS_THE_USER and not re.match(_REJECTED, message)


def after_stop(ruling: Ruling) -> Wait | None:
    """Return the wait that follows a stop, if its verdict is to wait."""
    loop, moment = ruling.loop, ruling.moment
    if ruling.verdict.event != "wait":
        return None
    if ruling.verdict.cause == "budget":
        return for_retry(loop, "budget", now=moment.now, not_before=(moment.budget.resets_at or 0) + AFTER_RESET_S)
    return for_background(loop, now=moment.now, unchanged=ruling.evidence.streak > 1)


def for_retry(loop: Loop, cause: Cause, *, now: float, not_before: float = 0) -> Wait:
    """Return the wait before the next try, which grows until a try succeeds."""
    wait = _ongoing(loop, cause, now)
    until = max(now + _delay(RETRY_AFTER_S, wait.tries), not_before)
    return _bounded(loop, wait._replace(until=until, tries=wait.tries + 1))


def for_background(loop: Loop, *, now: float, unchanged: bool) -> Wait:
    """Return the wait until the next check-in. A stop between two check-ins leaves it as it is."""
    wait = _ongoing(loop, "background", now)
    if now < wait.until:
        return wait
    fruitless = wait.fruitless + 1 if unchanged and wait.tries else 0
    until = now + _delay(CHECK_IN_AFTER_S, wait.tries)
    return _bounded(loop, wait._replace(until=until, tries=wait.tries + 1, fruitless=fruitless))


def is_check_in(loop: Loop, *, now: float) -> bool:
    return loop.wait is not None and loop.wait.cause == "background" and loop.wait.until <= now


def has_lasted_too_long(wait: Wait, *, now: float) -> bool:
    return now - wait.since >= LONGEST_S


def _ongoing(loop: Loop, cause: Cause, now: float) -> Wait:
    if loop.wait and loop.wait.cause == cause:
        return loop.wait
    return Wait(since=now, until=now, cause=cause)


def _delay(schedule: tuple[int, ...], tries: int) -> int:
    return schedule[min(tries, len(schedule) - 1)]


def _bounded(loop: Loop, wait: Wait) -> Wait:
    limits = [wait.until, wait.since + LONGEST_S]
    if loop.bounds.max_time_s is not None:
        limits.append(loop.counts.clock_from + loop.bounds.max_time_s)
    return wait._replace(until=min(limits))
