"""Tell whether a Claude Code process is still the one that was seen earlier."""

import os
from pathlib import Path


def birth(pid: int) -> str | None:
    """Return a mark that changes when *pid* is reused, where the system offers one, or None if it is not running."""
    try:
        os.kill(pid, 0)
    except PermissionError:
        pass  # it runs, but a sandbox or another user stands between us
    except (OSError, OverflowError):
        return None
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return ""
    state, started = fields[0], fields[19]
    return None if state == b"Z" else f"{_namespace()} {started.decode()}"


def may_run(pid: int, mark: str | None) -> bool:
    """False only if the process with this birth *mark* is known to be gone. A sandbox has process ids of its own."""
    if mark and mark.partition(" ")[0] != _namespace():
        return True
    return birth(pid) == mark


def _namespace() -> str:
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""
