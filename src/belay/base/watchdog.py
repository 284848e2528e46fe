"""End every process that a check or an MCP server starts, even if belay itself is killed.

When belay has died, the watchdog runs this file as a script, so it imports nothing of belay's.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

# Every process under a watchdog inherits this variable, which finds those that left the session, as daemons do.
# It also tells the hooks of a Claude Code that a check starts not to hold that session.
MARK = "BELAY_CHECK"

# The shell learns its ward's id from a pipe, then waits for that pipe to close, as it does when belay dies.
_WATCH = """
read -r leader || exit
read -r belay_sweeps
kill -s KILL -- "-$leader"
[ "$belay_sweeps" ] || exec "$@" "$leader"
echo "$leader"
"""
_MAX_SWEEPS = 10  # a process may fork between being listed and being killed


class Watchdog:
    """Guards one process, which must lead a new session, with `env` among its variables.

    First of all, that process must write its id to `pipe` and close it.
    """

    def __init__(self) -> None:
        self._token = os.urandom(8).hex()
        self.env = {MARK: self._token}
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _WATCH, "sh", sys.executable, "-IS", __file__, self._token],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env={"PATH": os.defpath},
            start_new_session=True,
            text=True,
        )
        assert self._process.stdin
        self.pipe = self._process.stdin

    def kill(self) -> None:
        """Kill the process and whatever it started. A second call does nothing."""
        if self._process.returncode is not None:
            return
        born = _start_time(self._process.pid)
        leader, _ = self._process.communicate("yes\n")
        if leader.strip().isdigit():
            _sweep(self._token, int(leader), born)


def _sweep(token: str, session: int, born: int) -> None:
    mark = f"{MARK}={token}".encode()
    killed: set[int] = set()
    for _ in range(_MAX_SWEEPS):
        candidates = _from_proc(mark, born) if born else _from_ps(mark)
        found = {pid for pid, marked in candidates.items() if marked or _session_of(pid) == session} - killed
        if not found:
            return
        for pid in found:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        killed |= found


def _from_proc(mark: bytes, born: int) -> dict[int, bool]:
    """Say of each process that is no older than the watchdog whether it has the mark."""
    pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]
    return {pid: mark in _proc_file(pid, "environ") for pid in pids if _start_time(pid) >= born}


def _from_ps(mark: bytes) -> dict[int, bool]:
    """Say of each process whether it has the mark, on a system with no /proc. macOS's -E adds the environment."""
    try:
        listing = subprocess.run(["/bin/ps", "-xEww", "-o", "pid=,command="], capture_output=True).stdout
    except OSError:
        return {}
    rows = (line.strip().partition(b" ") for line in listing.splitlines())
    return {int(pid): mark in rest for pid, _, rest in rows if pid.isdigit()}


def _session_of(pid: int) -> int | None:
    try:
        return os.getsid(pid)
    except OSError:
        return None


def _start_time(pid: int) -> int:
    """Return the clock tick at which *pid* started, or 0 if /proc does not say."""
    fields = _proc_file(pid, "stat").rpartition(b")")[2].split()
    return int(fields[19]) if fields else 0


def _proc_file(pid: int, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return b""


if __name__ == "__main__":
    _sweep(sys.argv[1], int(sys.argv[2]), _start_time(os.getpid()))
