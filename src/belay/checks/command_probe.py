"""Run a shell command to its end, and leave nothing of it running."""

import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path

from belay.base.watchdog import Watchdog
from belay.checks import missing
from belay.checks.probe import MAX_OUTPUT_BYTES, TOO_MUCH_OUTPUT, CannotStart, Clock, Observation
from belay.checks.transcript import Transcript
from belay.checks.verdict import reads_output
from belay.model.check import Check

_LAUNCH = f'echo $$ >&0 && exec /bin/sh -c -- "$1" {missing.SHELL_NAME} </dev/null'
_STDERR_CHARS = 4000
_DRAIN_S = 0.1

Sink = Callable[[bytes], None]


def observe(check: Check, cwd: Path, env: Mapping[str, str], transcript: Transcript, clock: Clock) -> Observation:
    command = check.probe["run"]
    folder = cwd / check.probe.get("cwd", "")
    stdout, stderr = bytearray(), bytearray()

    def sink(kept: bytearray, limit: int) -> Sink:
        def write(data: bytes) -> None:
            transcript.write(data)
            if len(kept) <= limit:
                kept.extend(data)

        return write

    if reads_output(check):
        sinks = [sink(stdout, MAX_OUTPUT_BYTES), sink(stderr, _STDERR_CHARS * 4)]
    elif check.path == "stderr":
        sinks = [transcript.write, sink(stderr, _STDERR_CHARS * 4)]
    else:
        sinks = [transcript.write]  # one pipe for both keeps their lines in the order they were printed
    try:
        code = _run(command, folder, env, sinks, clock)
    except OSError as error:
        what = f"cannot enter {folder}" if error.filename == folder else "cannot run /bin/sh"
        raise CannotStart(f"{what}: {error.strerror}") from None

    if code < 0:
        return Observation(None, {}, f"was killed by signal {-code} ({signal.strsignal(-code)})")
    if complaint := missing.complaint(check, code, transcript.text()):
        raise CannotStart(complaint)
    if len(stdout) > MAX_OUTPUT_BYTES:
        return Observation(None, {}, TOO_MUCH_OUTPUT)
    errors = stderr.decode(errors="replace")
    fields = {"exitCode": code, "stderr": errors[:_STDERR_CHARS] + "…" * (len(errors) > _STDERR_CHARS)}
    return Observation(stdout.decode(errors="replace"), fields, f"exited {code}" if code else None)


def _run(command: str, folder: Path, env: Mapping[str, str], sinks: list[Sink], clock: Clock) -> int:
    """Return the exit code. With one sink it gets both streams; with two, stdout and then stderr."""
    with ExitStack() as cleanup:
        watchdog = Watchdog()
        cleanup.callback(watchdog.kill)
        process = subprocess.Popen(
            [b"/bin/sh", b"-c", _LAUNCH, missing.SHELL_NAME, command.encode()],
            stdin=watchdog.pipe,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if sinks[1:] else subprocess.STDOUT,
            cwd=folder,
            env=env,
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
        watchdog.kill(finished=True)
        give_up = time.monotonic() + _DRAIN_S  # a daemon outside the group could write for ever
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
