"""Run the user's `notify_command` so that nothing it does can delay or break a hook.

`send` starts this file as a script, which leaves the hook behind and then minds the command.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

TIMEOUT_S = 30


def send(command: str, message: str, *, log_path: str) -> None:
    """Start *command* with *message* on its standard input. How it last went is left in *log_path*."""
    with suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run(
            [sys.executable, "-IS", __file__, command, log_path],
            input=message.encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            timeout=5,
        )


def _mind(command: str, log_path: str) -> None:
    message = sys.stdin.buffer.read()
    if os.fork():
        return
    with open(os.open(log_path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb", buffering=0) as log:
        child = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, stdout=log, stderr=log, process_group=0)
        try:
            child.communicate(message, TIMEOUT_S)
            outcome = f"exited with {child.returncode}"
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            outcome = f"was stopped after {TIMEOUT_S} seconds"
        log.write(f"notify_command {outcome}.\n".encode())


if __name__ == "__main__":
    _mind(*sys.argv[1:])
