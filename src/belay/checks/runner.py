"""Run a loop's checks, one after another, within one deadline."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from belay.base.text import duration, one_line, plural
from belay.checks import command_probe, known
from belay.checks.environment import capture_env, restore_env, with_project, with_session
from belay.checks.probe import Cancelled, CannotStart, Clock, Observation, OutOfTime
from belay.checks.secrets import Secrets
from belay.checks.transcript import Transcript
from belay.checks.verdict import failure
from belay.model.check import Check
from belay.model.result import Outcome, Result
from belay.model.tally import MAX_NAMES, Tally, function_of

__all__ = ["Cancelled", "Runner", "capture_env"]

EXCERPT_BYTES = 1600
_WIND_DOWN_S = 2  # kept back from the deadline, to kill the last check and read its output
_SESSION_SCRIPTS_S = 60
_NAME_CHARS = 300
_NUMBER_LINE_CHARS = 300
# Runners exit with 1, make with 2 and Cargo with 101, and Mocha with the number of failures. Above this is a signal.
_HIGHEST_TEST_FAILURE = 123


class Runner:
    """Runs checks in one folder and environment, within *deadline_s* seconds in all, and leaves nothing running.

    *env* comes from capture_env, and *extra_env* from belay.toml. *numbers* are the ids of the checks whose results
    are to have a `number_line`. *objection* says why a check may not run. Raises Cancelled soon after *cancelled*
    returns true.
    """

    def __init__(
        self,
        *,
        cwd: Path,
        env: Mapping[str, str],
        log_dir: Path,
        deadline_s: float,
        cancelled: Callable[[], bool] = lambda: False,
        progress: Callable[[Check, Result | None], None] = lambda check, result: None,
        objection: Callable[[Check], str | None] = lambda check: None,
        known_failures: Collection[str] = (),
        numbers: Collection[str] = (),
        session_id: str | None = None,
        extra_env: Iterable[tuple[str, str]] = (),
    ) -> None:
        self.cwd = cwd
        self._log_dir = log_dir
        self._left_s = deadline_s - min(_WIND_DOWN_S, deadline_s / 10)
        self._cancelled = cancelled
        self._progress = progress
        self._objection = objection
        self._known_failures = known_failures
        self._numbers = numbers
        self.env = restore_env(env)
        with suppress(OutOfTime, OSError):
            self.env = with_session(self.env, session_id, cwd, Clock(_SESSION_SCRIPTS_S, cancelled))
        self.env = with_project(self.env, extra_env)

    def run(self, check: Check, *, only: Sequence[str] = (), again: bool = False) -> Result:
        """Run *check*. If *only* names tests and its runner can run them alone, the result is `partial`.

        A run *again* leaves the first run's log in place.
        """
        if self._cancelled():
            raise Cancelled
        if detail := self._objection(check):
            return Result(check.id, check.description, False, "cannot-start", detail, "", None, 0, signature=detail)
        self._progress(check, None)
        secrets = Secrets(check, self.env, self.cwd)
        transcript = Transcript(self._log_dir / (f"{check.id}.again.log" if again else f"{check.id}.log"))
        try:
            result = self._judge(check, only, transcript, secrets)
        finally:
            transcript.close(secrets.mask)
        self._left_s -= result.duration_s
        result = _fit_to_keep(result._replace(log=transcript.log), secrets)
        if not result.passed:
            result = _with_evidence(result, secrets.mask(transcript.text()), self.cwd)
        self._progress(check, result)
        return result

    def _judge(self, check: Check, only: Sequence[str], transcript: Transcript, secrets: Secrets) -> Result:
        allowed_s = min(check.timeout_s, self._left_s)
        clock = Clock(allowed_s, self._cancelled)

        def result(outcome: Outcome, detail: str) -> Result:
            took_s = round(clock.elapsed_s(), 3)
            return Result(check.id, check.description, outcome == "passed", outcome, detail, "", None, took_s, "")

        try:
            seen = self._observe(check, only, transcript, clock, secrets)
        except OutOfTime:
            return result("timeout", _timed_out(check, allowed_s))._replace(partial=bool(only))
        except CannotStart as error:
            return result("cannot-start", str(error))
        tally = seen.tally and known.set_apart(seen.tally, self._known_failures)
        reason = failure(check, seen, secrets.mask)
        if tally and seen.narrowed and "pytest" not in tally.runners:
            tally = tally._replace(skipped=0)  # Jest and Vitest count the tests that were left out as skipped
        if seen.narrowed and not reason:  # the check ignores its runner's exit code, so the tests settle nothing
            return result("failed", "ran only some of its tests")._replace(partial=True)
        if seen.narrowed and reason:
            judged = result("failed", reason)
        elif not reason:
            judged = result("passed", "passed")
        elif not tally or not tally.excused or tally.failed:
            judged = result("failed", reason)
        elif obstacle := self._why_not_excused(check, seen, tally):
            judged = result("failed", f"{reason}; its known failures are not excused, because {obstacle}")
        else:
            judged = result("passed", f"passed, apart from {plural(len(tally.excused), 'known failure')}")
        return judged._replace(tally=tally, partial=seen.narrowed, number_line=seen.number_line)

    def _observe(
        self, check: Check, only: Sequence[str], transcript: Transcript, clock: Clock, secrets: Secrets
    ) -> Observation:
        clock.tick()
        if check.command:
            wants_number = check.id in self._numbers
            return command_probe.observe(
                check, self.cwd, self.env, transcript, clock, only=only, wants_number=wants_number
            )
        if check.probe["kind"] == "http":
            from belay.checks import http_probe

            seen = http_probe.observe(check, clock)
        else:
            from belay.checks import mcp_probe

            seen = mcp_probe.observe(check, self.cwd, self.env, clock)
        transcript.write(secrets.mask(seen.text or "").encode(errors="replace"))
        return seen

    def _why_not_excused(self, check: Check, seen: Observation, tally: Tally) -> str | None:
        """Say why a check whose only failing tests are known may still hide another failure."""
        from belay.checks import programs

        if obstacle := programs.hides_failures(check, self.cwd, self.env):
            return obstacle
        if not tally.finished or not 0 < seen.fields.get("exitCode", 0) <= _HIGHEST_TEST_FAILURE:
            return "the runner stopped early, or failed for another reason too"
        return None


def _timed_out(check: Check, allowed_s: float) -> str:
    if allowed_s <= 0:
        return "did not run: the checks before it used up the time"
    cause = ", when the time for all checks ran out" if allowed_s < check.timeout_s else ""
    return f"timed out after {duration(allowed_s)}{cause}"


def _fit_to_keep(result: Result, secrets: Secrets) -> Result:
    """Mask, clean and bound the parts of *result* that came from the check."""

    def kept(tests: tuple[str, ...]) -> tuple[str, ...]:
        if len(tests) > MAX_NAMES:  # one test with many parameters must not crowd out the others
            tests = tuple({function_of(test): test for test in tests}.values())[:MAX_NAMES]
        return tuple(one_line(secrets.mask_name(test), _NAME_CHARS) for test in tests)

    if tally := result.tally:
        tally = tally._replace(failing=kept(tally.failing), skipping=kept(tally.skipping), excused=kept(tally.excused))
    if number_line := result.number_line:
        number_line = secrets.mask(number_line)[-_NUMBER_LINE_CHARS:]
    return result._replace(detail=one_line(secrets.mask(result.detail), 300), tally=tally, number_line=number_line)


def _with_evidence(result: Result, output: str, cwd: Path) -> Result:
    """Give a failure its excerpt and signature."""
    from belay.checks.excerpt import select
    from belay.checks.lines import read_lines
    from belay.checks.signature import signature
    from belay.checks.tallies.go import failures_only

    lines = read_lines(failures_only(output), cwd)
    # How far a check gets before it is killed varies from run to run.
    digest = signature("timeout", []) if result.outcome == "timeout" else signature(result.detail, lines)
    return result._replace(excerpt=select(lines, EXCERPT_BYTES), signature=digest)
