"""`belay hook EVENT`: the dispatcher in a process of its own, and what to say when it fails."""

import os
import signal
import sys
from typing import NoReturn

from belay.base.errors import BelayError
from belay.doors.hooks.dispatch import dispatch
from belay.doors.hooks.event import Event, Reply, read_event
from belay.store import markers

# Earlier than the timeouts in hooks.json, at which the host gives up in silence. Checks and waits have their own.
_DEADLINE_S = 20
_UNHURRIED = ("stop", "user-prompt-submit", "user-prompt-expansion", "permission-request", "wake", "wake-due")


class _Overdue(BaseException):
    """No handler for ordinary errors may swallow this."""


def answer(name: str, payload: bytes, attempt: str = "") -> NoReturn:
    event = read_event(name, payload, os.environ, attempt or os.urandom(8).hex())
    signal.signal(signal.SIGTERM, _interrupt)  # Esc: unwind, so that the running check is killed
    signal.signal(signal.SIGALRM, _interrupt)
    signal.alarm(0 if name in _UNHURRIED else _DEADLINE_S)
    try:
        reply = dispatch(event)
    except _Overdue:
        reply = _after_fault(event, BelayError(f"it took more than {_DEADLINE_S} seconds."))
    except Exception as error:
        reply = _after_fault(event, error)
    sys.stdout.write(reply.render(name))
    sys.stdout.flush()
    os._exit(0)  # everything is closed, and tearing down the interpreter would only add to the wait


def _interrupt(number: int, frame: object) -> NoReturn:
    raise _Overdue if number == signal.SIGALRM else SystemExit(128 + number)


def _after_fault(event: Event, error: Exception) -> Reply:
    """With a loop armed, the gate stops the call and the Stop hook lets go. With none, nothing is blocked or said."""
    signal.alarm(0)
    from belay.base.crashes import explain

    cause = explain(error)
    if event.name == "user-prompt-expansion":
        is_ours = "belay-" in event.text("command_name")
        return Reply(halt=f"belay: {cause}") if is_ours else Reply()
    if not _is_armed(event) or markers.is_freed(event.session_id):
        return Reply()
    if event.name == "pre-tool-use":
        problem = f"belay: the gate cannot decide, so this call is stopped: {cause}"
        return Reply(problem, decision="deny", reason=f"{problem} Stop and tell the user.")
    if event.name == "stop":
        return Reply(f"belay: letting Claude stop, although the work is not verified: {cause}")
    return Reply(f"belay: {cause}") if event.name == "session-start" else Reply()


def _is_armed(event: Event) -> bool:
    from belay.keyoku import files as keyoku

    caller = event.caller()
    if markers.armed(event.session_id, (caller.cwd, caller.project_dir)):
        return True
    focus = None if keyoku.is_paused() else keyoku.focus()
    return focus is not None and focus.covers(caller.session_id, caller.cwd)
