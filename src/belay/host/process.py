"""Ask after the Claude Code process that a hook runs for."""

import os
import re
from pathlib import Path

from belay.base import jsonish, paths


def lead_session(pid: int) -> str | None:
    """Return the session that leads this process's team, if it is a teammate in a pane of its own."""
    found = re.search(r" --parent-session-id[ =]([\w-]+)", _command_line(pid))
    return found[1] if found else None


def resumed_session(pid: int) -> str | None:
    """Return the session that this process was told to resume, if it was named by its id."""
    found = re.search(r" (?:--resume|-r)[ =]([0-9a-f-]{36})\b", _command_line(pid))
    return found[1] if found else None


def shows_no_dialog(pid: int) -> bool:
    """True only if the process says that it is not waiting for the user."""
    record = jsonish.table(jsonish.read(paths.claude_dir() / "sessions" / f"{pid}.json"))
    return record.get("status") in ("busy", "idle")


def _command_line(pid: int) -> str:
    try:
        return os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).replace("\0", " ")
    except OSError:
        import subprocess  # macOS has no /proc

    try:
        listed = subprocess.run(["ps", "-ww", "-o", "args=", "-p", str(pid)], capture_output=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(listed.stdout)
