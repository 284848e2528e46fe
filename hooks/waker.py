"""Sleep until a session's ticket is due, then wake the session if belay still wants that.

Claude Code starts this beside each Stop hook, before there is a verdict, and starts a turn if it exits with 2. Nothing
but the host's exit cancels it, so it goes by two files, which src/belay/store/tickets.py describes. It runs under
`python -IS` and imports next to nothing, because it may sleep for hours.
"""

import posix
import sys
import time

POLL_S = 1.0
TICKET_ARRIVES_S = 15  # the hook that writes it starts at the same time
ASK_AGAIN_S = 30


def read(path: str) -> str:
    try:
        with open(path) as file:
            return file.read()
    except (OSError, ValueError):
        return ""


def due_time(ticket: str) -> float | None:
    try:
        return float(read(ticket).partition(" ")[0])
    except ValueError:
        return None


def is_running(pid: int) -> bool:
    try:
        posix.kill(pid, 0)
    except OSError:
        return False
    return True


def ask_belay(launcher: str, payload: str) -> str:
    """Return what the agent is to be woken with, or nothing if it is to be left alone."""
    import json
    import subprocess

    try:
        asked = subprocess.run([launcher, "hook", "wake-due"], input=payload.encode(), capture_output=True)
        return str(json.loads(asked.stdout)["hookSpecificOutput"]["additionalContext"])
    except (OSError, ValueError, KeyError):
        return ""


def main(ticket: str, claim: str, host_pid: str, launcher: str, payload: str) -> int:
    """Go by the wall clock, which keeps counting while the machine is suspended."""
    parent, ours = posix.getppid(), str(posix.getpid())
    started = time.monotonic()
    asked_at = 0.0
    asked_for = None
    while read(claim).partition(" ")[0] == ours and posix.getppid() == parent and is_running(int(host_pid)):
        due, now = due_time(ticket), time.time()
        if due is None and time.monotonic() - started > TICKET_ARRIVES_S:
            break
        if due is not None and due <= now and (due != asked_for or now - asked_at > ASK_AGAIN_S):
            asked_for, asked_at = due, now
            if message := ask_belay(launcher, payload):
                sys.stderr.write(message)
                return 2
        time.sleep(POLL_S)
    return 0


sys.exit(main(*sys.argv[1:]))
