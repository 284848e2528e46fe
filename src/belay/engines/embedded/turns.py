"""A global loop runs its checks for one session at a time."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from belay.base import paths
from belay.checks.probe import Cancelled
from belay.model.loop import Loop

_SLACK_S = 60
_POLL_S = 0.05


@contextmanager
def turn(loop: Loop, cancelled: Callable[[], bool]) -> Iterator[None]:
    """Wait until no other session is running the loop's checks."""
    if loop.session_id:
        yield
        return
    with paths.open_lock(paths.private_dir("locks") / loop.id) as lock:
        patience_s = sum(check.timeout_s for check in loop.checks) + _SLACK_S
        while not _take(lock):
            if time.time() - os.fstat(lock.fileno()).st_mtime > patience_s:
                break  # whoever holds it is frozen: its checks would have timed out by now
            if cancelled():
                raise Cancelled
            time.sleep(_POLL_S)
        os.utime(lock.fileno())
        yield


def _take(lock: BinaryIO) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
