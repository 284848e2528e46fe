"""Run a check's command, and gather its exit code, its output and its test runners' accounts."""

import re
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path

from belay.base.text import clean
from belay.checks import missing, process
from belay.checks.instruments import Instruments, instrumented
from belay.checks.probe import MAX_OUTPUT_BYTES, TOO_MUCH_OUTPUT, CannotStart, Clock, Observation
from belay.checks.tallies.junit import Reports
from belay.checks.tallies.printed import read_output
from belay.checks.transcript import Transcript
from belay.checks.verdict import expects_success, reads_output
from belay.model.check import Check
from belay.model.numbers import has_a_number
from belay.model.tally import Tally, combined

_PIPE_TO_A_READER = r"(?<!\|)\|&?\s*(?:[ef]?grep|rg|wc|awk|jq|diff|cmp)\b"
_STDERR_CHARS = 4000
_ENDING_BYTES = 1 << 20


def observe(
    check: Check,
    cwd: Path,
    env: Mapping[str, str],
    transcript: Transcript,
    clock: Clock,
    *,
    only: Sequence[str] = (),
    wants_number: bool = False,
) -> Observation:
    """*only* names the tests to run alone, where the runner allows it."""
    folder = cwd / check.probe.get("cwd", "")
    command = _as_run(check, env, wants_number)
    streams = _Streams(check, transcript, wants_number)
    reports = Reports(check, folder)
    # What reads a runner's output must find it as the user would.
    is_read = wants_number or not expects_success(check) or re.search(_PIPE_TO_A_READER, check.probe["run"])
    scratch_dir = None if is_read else transcript.folder
    with instrumented(command, folder, env, scratch_dir, only) as instruments:
        try:
            code = process.run(instruments.command, folder, instruments.env, streams.sinks, clock)
        except OSError as error:
            what = f"cannot enter {folder}" if error.filename == folder else "cannot run /bin/sh"
            raise CannotStart(f"{what}: {error.strerror}") from None
        output = transcript.text()
        if complaint := missing.complaint(check, code, output):
            raise CannotStart(complaint)
        tally = None if _expects_failure(check) else _tally(output, folder, instruments, reports)
        return streams.observation(code)._replace(tally=tally, narrowed=instruments.narrowed())


def _as_run(check: Check, env: Mapping[str, str], wants_number: bool) -> str:
    command: str = check.probe["run"]
    if "|" not in command or not expects_success(check) or not process.bash(env):
        return command
    from belay.checks.viewers import without_hiding

    return without_hiding(command, output_is_read=wants_number)


def _expects_failure(check: Check) -> bool:
    negated = re.fullmatch(r"\s*! [^;&|\n]*(?:&[12][^;&|\n]*)?", check.probe["run"])
    return bool(negated) or (check.path == "exitCode" and not expects_success(check))


def _tally(output: str, folder: Path, instruments: Instruments, reports: Reports) -> Tally | None:
    """Add up the runners, taking the fullest account of each."""
    printed = read_output(output, folder.resolve())
    reported = reports.read(output)
    if reports.runner == "junit":
        return reported and reported._replace(finished=reported.finished and all(one.finished for one in printed))
    fuller = instruments.pytest_tallies() + ([reported] if reported else [])
    replaced = {runner for tally in fuller for runner in tally.runners}
    total = combined(fuller + [tally for tally in printed if replaced.isdisjoint(tally.runners)])
    # Only the output says that Maven left modules out, or that pytest's coverage fell short.
    if total and total.failed and not all(tally.finished for tally in printed):
        return total._replace(finished=False)
    return total


class _Streams:
    """Keeps as much of standard output and standard error, apart from the transcript, as the check needs."""

    def __init__(self, check: Check, transcript: Transcript, wants_number: bool) -> None:
        self._transcript = transcript
        self._keeps_all = reads_output(check)
        self._wants_number = wants_number
        self._stdout, self._stderr = bytearray(), bytearray()
        # One pipe for both keeps their lines in the order they were printed.
        self.sinks: list[process.Sink] = [transcript.write]
        if self._keeps_all or wants_number or check.path == "stderr":
            self.sinks = [self._write_stdout, self._write_stderr]

    def observation(self, code: int) -> Observation:
        if code < 0:
            return Observation(None, {}, f"was killed by signal {-code} ({signal.strsignal(-code)})")
        if len(self._stdout) > MAX_OUTPUT_BYTES:
            return Observation(None, {}, TOO_MUCH_OUTPUT)
        output, errors = self._stdout.decode(errors="replace"), self._stderr.decode(errors="replace")
        if len(errors) > _STDERR_CHARS:
            errors = errors[:_STDERR_CHARS] + "…"
        seen = Observation(output, {"exitCode": code, "stderr": errors}, f"exited {code}" if code else None)
        return seen._replace(number_line=_last_with_a_number(output)) if self._wants_number else seen

    def _write_stdout(self, data: bytes) -> None:
        self._transcript.write(data)
        if len(self._stdout) <= MAX_OUTPUT_BYTES:
            self._stdout += data
        if not self._keeps_all:
            del self._stdout[:-_ENDING_BYTES]

    def _write_stderr(self, data: bytes) -> None:
        self._transcript.write(data)
        if len(self._stderr) <= _STDERR_CHARS * 4:
            self._stderr += data


def _last_with_a_number(output: str) -> str | None:
    lines = reversed(clean(output[-_ENDING_BYTES:]).splitlines())
    return next((line.strip() for line in lines if has_a_number(line)), None)
