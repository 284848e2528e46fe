"""The two files by which hooks/waker.py goes.

armed/wakes/id-SESSION   the ticket: when to ask belay about waking this session, and for which loop
run/HOST_PID.waker       the claim: the process id of the host's newest waker, and its session

A ticket only says when to ask. Whether the session is woken is decided then, from the database.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from belay.base import paths, processes

UNDECIDED = math.inf  # the time on a ticket while the checks run, which keeps the waker from leaving


class Ticket(NamedTuple):
    due: float
    loop_id: str
    watched_since: float = 0  # if the loop is active: since when its turn has been expected to go on


def path(session_id: str) -> Path:
    return _folder() / f"id-{session_id.replace('/', '_')}"


def issue(session_id: str, ticket: Ticket) -> None:
    paths.private_dir("armed", "wakes")
    paths.write_private(path(session_id), f"{ticket.due} {ticket.loop_id} {ticket.watched_since}")


def get(session_id: str) -> Ticket | None:
    return _read(path(session_id))


def cancel(session_id: str) -> None:
    path(session_id).unlink(missing_ok=True)


def cancel_unless(is_running: Callable[[str], bool]) -> None:
    """Cancel the ticket of every loop that no longer runs, so that its waker leaves."""
    for file in _folder().glob("id-*"):
        if (ticket := _read(file)) and not is_running(ticket.loop_id):
            file.unlink(missing_ok=True)


def claim(host_pid: int, session_id: str, *, waker_pid: int) -> Path:
    """Make this process the host's one waker. Any older one sees that, and leaves."""
    file = paths.private_dir("run") / f"{host_pid}.waker"
    paths.write_private(file, f"{waker_pid} {session_id}")
    return file


def has_waker(host_pid: int, session_id: str) -> bool:
    pid, _, session = _text(paths.belay_dir() / "run" / f"{host_pid}.waker").partition(" ")
    return session == session_id and pid.isdecimal() and processes.birth(int(pid)) is not None


def _folder() -> Path:
    return paths.belay_dir() / "armed" / "wakes"


def _read(file: Path) -> Ticket | None:
    try:
        due, loop_id, watched_since = _text(file).split()
        return Ticket(float(due), loop_id, float(watched_since))
    except ValueError:
        return None


def _text(file: Path) -> str:
    try:
        return file.read_text()
    except (OSError, ValueError):
        return ""
