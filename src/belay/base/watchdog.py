"""End every process that a check or an MCP server starts, even if belay itself is killed."""

import os
import subprocess
from contextlib import suppress

# The watchdog learns its ward's id from a pipe, then waits for that pipe to close, as it does when belay dies.
# pkill finds those that left the group but not the session, as `timeout` does. It is slow, so a clean end skips it.
_WATCH = """
read -r leader || exit
read -r finished
kill -s KILL -- "-$leader"
[ "$finished" ] || pkill -KILL -s "$leader"
"""


class Watchdog:
    """Guards one process, which must lead a new session and write its id to `pipe`, then close it, first of all."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _WATCH],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env={"PATH": os.defpath},
            start_new_session=True,
            text=True,
        )
        assert self._process.stdin
        self.pipe = self._process.stdin

    def kill(self, *, finished: bool = False) -> None:
        """Kill what is left of the group, and wait until that is done. *finished* says that its leader has exited."""
        if not self.pipe.closed:
            with suppress(BrokenPipeError), self.pipe:
                self.pipe.write("finished\n" if finished else "")
        self._process.wait()
