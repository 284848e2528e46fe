"""Run a loop's checks."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.checks.runner import run_checks
from belay.engines import gated
from belay.engines.context import Context
from belay.engines.embedded import saving
from belay.engines.places import describe
from belay.gate.finding import Finding
from belay.model.check import Check
from belay.model.loop import Loop
from belay.model.result import Result

# hooks.json gives the hooks that run checks 24 hours, and the host says nothing when that runs out.
DEADLINE_S = 23 * 3600


class Measurement(NamedTuple):
    results: tuple[Result, ...]
    tree_before: str
    tree_after: str

    @property
    def passing(self) -> bool:
        return all(result.passed for result in self.results)


def measure(context: Context, loop: Loop, *, quick: bool = False) -> Measurement:
    """Run a round. A *quick* one may end at its first fresh failure, and is then not `is_full`."""
    before = saving.fingerprint(loop)
    results = run(context, loop, loop.checks)
    return Measurement(results, before, saving.fingerprint(loop))


def run(context: Context, loop: Loop, checks: Sequence[Check]) -> tuple[Result, ...]:
    """Run *checks* in whole and in order, in the loop's place. One that the gate stops fails without running."""
    results = {}
    for check in checks:
        if finding := gated.objection(check, loop, context.config):
            results[check.id] = _stopped(check, finding)
    ran = run_checks(
        [check for check in checks if check.id not in results],
        cwd=Path(loop.cwd),
        env=loop.place.env,
        log_dir=Path(loop.place.log_dir),
        deadline_s=DEADLINE_S,
        cancelled=context.watcher.cancelled,
        progress=context.watcher.progress,
    )
    results |= {result.id: result for result in ran}
    return tuple(results[check.id] for check in checks)


def vet_first_run(loop: Loop, results: Sequence[Result]) -> list[str]:
    """Raise a BelayError if a new check can never pass as it is. Return what the user should know of its first run."""
    for result in results:
        if result.outcome == "cannot-start":
            raise BelayError(
                f"the check `{one_line(result.description, 80)}` cannot start ({one_line(result.detail, 300)}). "
                f"Nothing was armed. {_remedy(result.detail)}",
                step="create",
            )
    return []


def _remedy(detail: str) -> str:
    missing = re.fullmatch(r"(\S+): not found", detail)
    program = missing[1] if missing else ""
    if program in ("source", "[[", "pushd", "shopt", "declare"):
        return "Checks run under /bin/sh, so write it as bash -c '...'."
    if "/" in program:
        return f"Correct the check. If making that program is the job, start it with: test -x {program} &&"
    return "Correct the check, or install what it needs."


def _stopped(check: Check, finding: Finding) -> Result:
    detail = f"the gate stops it: {describe(finding).rstrip('.')}"
    return Result(check.id, check.description, False, "cannot-start", detail, "", None, 0, signature=detail)
