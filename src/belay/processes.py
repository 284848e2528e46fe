"""Tell whether a Claude Code process is still the one that was seen earlier."""

import os
from pathlib import Path


def birth(pid: int) -> str | None:
    """Return a mark that changes when *pid* is reused, where the system offers one, or None if it is not running."""
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return None
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return ""
    state, started = fields[0], fields[19]
    return None if state == b"Z" else started.decode()
