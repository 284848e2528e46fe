"""Run a loop's checks, one after another, within one deadline."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from belay.base.text import duration, one_line
from belay.checks import command_probe
from belay.checks.environment import capture_env, restore_env
from belay.checks.probe import Cancelled, CannotStart, Clock, Observation, OutOfTime
from belay.checks.transcript import Transcript
from belay.checks.verdict import failure
from belay.model.check import Check
from belay.model.result import Outcome, Result

__all__ = ["Cancelled", "capture_env", "run_checks"]

EXCERPT_BYTES = 1600
_WIND_DOWN_S = 2  # kept back from the deadline, to kill the last check and read its output
_SHORTEST_SECRET = 4


def run_checks(
    checks: Sequence[Check],
    *,
    cwd: Path,
    env: Mapping[str, str],
    log_dir: Path,
    deadline_s: float,
    cancelled: Callable[[], bool] = lambda: False,
    progress: Callable[[Check, Result | None], None] = lambda check, result: None,
) -> list[Result]:
    """Return a result for every check within *deadline_s* seconds, and leave nothing running however this ends.

    *env* comes from capture_env. Raises Cancelled soon after *cancelled* returns true.
    """
    deadline = time.monotonic() + deadline_s - min(_WIND_DOWN_S, deadline_s / 10)
    full_env = restore_env(env)
    results = []
    for check in checks:
        if cancelled():
            raise Cancelled
        progress(check, None)
        allowed_s = min(check.timeout_s, deadline - time.monotonic())
        results.append(_run(check, cwd, full_env, log_dir, allowed_s, cancelled))
        progress(check, results[-1])
    return results


def _run(
    check: Check, cwd: Path, env: Mapping[str, str], log_dir: Path, allowed_s: float, cancelled: Callable[[], bool]
) -> Result:
    started = time.monotonic()
    outcome: Outcome
    with closing(Transcript(log_dir / f"{check.id}.log")) as transcript:
        try:
            seen = _observe(check, cwd, env, transcript, Clock(allowed_s, cancelled))
            reason = failure(check, seen, partial(_masked, check))
            outcome, detail = ("failed", reason) if reason else ("passed", "passed")
        except OutOfTime:
            outcome, detail = "timeout", _timed_out(check, allowed_s)
        except CannotStart as error:
            outcome, detail = "cannot-start", str(error)
    took_s = round(time.monotonic() - started, 3)
    detail = one_line(_masked(check, detail), 300)
    excerpt, signature = ("", "") if outcome == "passed" else _evidence(outcome, detail, transcript.text(), cwd)
    return Result(
        check.id, check.description, outcome == "passed", outcome, detail, excerpt, transcript.log, took_s, signature
    )


def _observe(check: Check, cwd: Path, env: Mapping[str, str], transcript: Transcript, clock: Clock) -> Observation:
    clock.tick()
    if check.command:
        return command_probe.observe(check, cwd, env, transcript, clock)
    if check.probe["kind"] == "http":
        from belay.checks import http_probe

        seen = http_probe.observe(check, clock)
    else:
        from belay.checks import mcp_probe

        seen = mcp_probe.observe(check, cwd, env, clock)
    transcript.write(_masked(check, seen.text or "").encode(errors="replace"))
    return seen


def _masked(check: Check, text: str) -> str:
    """Hide the check's header values, which a server may echo: whole, or as the token in `Bearer TOKEN`."""
    secrets = set()
    for value in check.probe.get("headers", {}).values():
        for secret in (value.strip(), *value.split()[-1:]):
            in_json = json.dumps(secret)[1:-1]
            secrets |= {secret, in_json, in_json.replace("/", r"\/")}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "***")
    return text


def _timed_out(check: Check, allowed_s: float) -> str:
    if allowed_s <= 0:
        return "did not run: the checks before it used up the time"
    cause = ", when the time for all checks ran out" if allowed_s < check.timeout_s else ""
    return f"timed out after {duration(allowed_s)}{cause}"


def _evidence(outcome: str, detail: str, output: str, cwd: Path) -> tuple[str, str]:
    """Return a failure's excerpt and signature."""
    from belay.checks.excerpt import select
    from belay.checks.lines import read_lines
    from belay.checks.signature import signature

    lines = read_lines(output, cwd)
    # How far a check gets before it is killed varies from run to run.
    return select(lines, EXCERPT_BYTES), signature(outcome, []) if outcome == "timeout" else signature(detail, lines)
