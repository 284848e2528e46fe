"""Run an embedded loop's checks. They run outside Claude Code's permissions, so each passes the gate first."""

import os
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from belay.base.config import Config
from belay.base.errors import BelayError
from belay.checks.runner import run_checks
from belay.gate.judge import Finding, judge_call
from belay.model.check import Check
from belay.model.loop import Loop
from belay.model.result import Result
from belay.model.weakening import Weakening
from belay.operations.gating import describe, place_for
from belay.protect.tree import fingerprint

# hooks.json gives the hooks that run checks 24 hours, and the host says nothing when that runs out.
DEADLINE_S = 23 * 3600
_KEPT_CHANGES = 50


class Watcher(NamedTuple):
    """How whoever waits for the checks follows them, and calls them off."""

    cancelled: Callable[[], bool] = lambda: False
    progress: Callable[[Check, Result | None], None] = lambda check, result: None


class Measurement(NamedTuple):
    results: tuple[Result, ...]
    tree_before: str
    tree_after: str

    @property
    def passing(self) -> bool:
        return all(result.passed for result in self.results)


def measure(loop: Loop, config: Config, watcher: Watcher) -> Measurement:
    stopped = {check.id: _not_run(check, found) for check in loop.checks if (found := gated(check, loop, config))}
    before = _tree(loop)
    ran = run_checks(
        [check for check in loop.checks if check.id not in stopped],
        cwd=Path(loop.cwd),
        env=loop.env,
        log_dir=Path(loop.log_dir),
        deadline_s=DEADLINE_S,
        cancelled=watcher.cancelled,
        progress=watcher.progress,
    )
    results = stopped | {result.id: result for result in ran}
    return Measurement(tuple(results[check.id] for check in loop.checks), before, _tree(loop))


def weakened(loop: Loop) -> tuple[Weakening, ...]:
    """Compare the protected files with their record. If that cannot be done, the user has to look."""
    if not loop.protected:
        return ()
    from belay.protect.compare import weakenings

    try:
        return tuple(weakenings(loop.folder)[:_KEPT_CHANGES])
    except BelayError as error:
        return (Weakening("the protected files", f"cannot be compared: {error}"),)


def gated(check: Check, loop: Loop, config: Config) -> Finding | None:
    """Judge the tool call that would do the same as *check*."""
    if not config.gate_enabled:
        return None
    probe = check.probe
    place = place_for(loop, str(Path(loop.cwd, probe.get("cwd", ""))), config)
    if probe["kind"] == "mcp":
        return judge_call(f"mcp__{probe['connector']}__{probe['tool']}", probe.get("args", {}), place)
    command = check.command or shlex.join(["curl", "-X", probe.get("method", "GET"), probe["url"]])
    return judge_call("Bash", {"command": command}, place)


def _tree(loop: Loop) -> str:
    """A project that has grown too large to watch counts as changed, and so never as stalled."""
    try:
        return fingerprint(Path(loop.cwd))
    except BelayError:
        return os.urandom(8).hex()


def _not_run(check: Check, finding: Finding) -> Result:
    detail = f"the gate stops it: {describe(finding).rstrip('.')}"
    return Result(check.id, check.description, False, "cannot-start", detail, "", None, 0, signature=detail)
