"""Start hooks/waker.py, and tell whether it has started."""

import json
import os
import sys
import time
from pathlib import Path
from typing import NoReturn

from belay.base.config import Config
from belay.doors.hooks.event import Event, Reply
from belay.operations.install import plugin
from belay.store import tickets

_STARTS_WITHIN_S = 10


def become_waker(event: Event, config: Config) -> Reply:
    if event.session_id and event.host_pid and not event.text("agent_id"):
        _replace_process(event, event.host_pid)
    return Reply()


def _replace_process(event: Event, host_pid: int) -> NoReturn:
    """The waker needs a fraction of this process's memory."""
    claim = tickets.claim(host_pid, event.session_id, waker_pid=os.getpid())
    payload = {field: event.text(field) for field in ("session_id", "transcript_path", "cwd", "permission_mode")}
    script, launcher = plugin.root() / "hooks/waker.py", plugin.root() / "bin/belay"
    arguments = [script, tickets.path(event.session_id), claim, host_pid, launcher, json.dumps(payload)]
    os.execv(sys.executable, [sys.executable, "-IS", "-X", "utf8", *map(str, arguments)])


def is_live(event: Event) -> bool:
    """True once this session has a waker. It starts at the same moment as the hook that asks."""
    if not (event.interactive and event.host_pid):
        return False
    deadline = time.monotonic() + _STARTS_WITHIN_S
    while not tickets.has_waker(event.host_pid, event.session_id):
        if time.monotonic() > deadline or event.abandoned() or not _is_installed(event):
            return False
        time.sleep(0.05)
    return True


def _is_installed(event: Event) -> bool:
    from belay.operations.install.wiring import has_hook

    caller = event.caller()
    return has_hook("wake", Path(caller.project_dir or caller.cwd))
