"""Run a shell command to its end, and leave nothing of it running."""

import os
import select
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path

from belay.base.watchdog import Watchdog
from belay.checks.probe import Clock

SHELL_NAME = "belay-check"  # the shell's $0, which it signs its own complaints with

_LAUNCH = 'echo $$ >&0 && exec "$@" </dev/null'
_DRAIN_S = 0.1

Sink = Callable[[bytes], None]


def bash(env: Mapping[str, str]) -> str | None:
    return shutil.which("bash", path=env.get("PATH")) or shutil.which("bash", path=os.defpath)


def run(command: str, folder: Path, env: Mapping[str, str], sinks: list[Sink], clock: Clock) -> int:
    """Return the exit code. With one sink it gets both streams; with two, stdout and then stderr."""
    shell = [path, "--norc"] if (path := bash(env)) else ["/bin/sh"]
    with ExitStack() as cleanup:
        watchdog = Watchdog()
        cleanup.callback(watchdog.kill)
        process = subprocess.Popen(
            ["/bin/sh", "-c", _LAUNCH, "sh", *shell, "-c", "--", command.encode(), SHELL_NAME],
            stdin=watchdog.pipe,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if sinks[1:] else subprocess.STDOUT,
            cwd=folder,
            env={**env, **watchdog.env},
            start_new_session=True,
        )
        pipes = [cleanup.enter_context(pipe).fileno() for pipe in (process.stdout, process.stderr) if pipe]
        streams = _Streams(dict(zip(pipes, sinks, strict=True)))
        # The end of the output does not mark the end of the command: a background child may hold the pipe open.
        exited = _closes_on_exit(process)
        cleanup.callback(os.close, exited)
        streams.poller.register(exited, select.POLLIN)
        while exited not in streams.pump(clock.tick()):
            pass
        streams.poller.unregister(exited)
        watchdog.kill()
        give_up = time.monotonic() + _DRAIN_S  # a process that is out of reach could write for ever
        while streams.pump(0) and time.monotonic() < give_up:
            pass
        return process.returncode


def _closes_on_exit(process: subprocess.Popen[bytes]) -> int:
    """Return a pipe that reaches its end when *process* exits."""
    read_end, write_end = os.pipe()

    def wait() -> None:
        process.wait()
        os.close(write_end)

    threading.Thread(target=wait, daemon=True).start()
    return read_end


class _Streams:
    def __init__(self, sinks: dict[int, Sink]) -> None:
        self._sinks = sinks
        self.poller = select.poll()
        for pipe in sinks:
            self.poller.register(pipe, select.POLLIN)

    def pump(self, timeout_s: float) -> set[int]:
        """Pass on what has arrived, and return the pipes that were ready."""
        ready = {pipe for pipe, _ in self.poller.poll(timeout_s * 1000)}
        for pipe in ready & self._sinks.keys():
            if data := os.read(pipe, 1 << 16):
                self._sinks[pipe](data)
            else:
                self.poller.unregister(pipe)
        return ready
