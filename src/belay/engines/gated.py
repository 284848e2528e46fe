"""Checks run outside Claude Code's permissions, so each one passes the gate first."""

import shlex
from pathlib import Path

from belay.base.config import Config
from belay.base.errors import BelayError
from belay.base.masking import safe
from belay.engines.places import describe, place_for
from belay.gate.judge import Finding, judge_call
from belay.model.check import Check
from belay.model.loop import Loop


def objection(check: Check, loop: Loop, config: Config) -> Finding | None:
    """Return why the gate would stop the tool call that does the same as *check*, if it would."""
    if not config.gate_enabled:
        return None
    probe = check.probe
    place = place_for(loop, str(Path(loop.cwd, probe.get("cwd", ""))), config)
    if probe["kind"] == "mcp":
        return judge_call(f"mcp__{probe['connector']}__{probe['tool']}", probe.get("args", {}), place)
    command = check.command or shlex.join(["curl", "-X", probe.get("method", "GET"), probe["url"]])
    return judge_call("Bash", {"command": command}, place)


def admit(checks: tuple[Check, ...], loop: Loop, config: Config) -> list[str]:
    """Raise a BelayError if *loop* may not have one of these checks. Return what the user should know of them."""
    for check in checks:
        if finding := objection(check, loop, config):
            raise BelayError(
                f"the check `{safe(check.description, 80)}` is one that the gate stops: {describe(finding)} "
                "Checks run outside Claude Code's permissions, so nothing was armed. Use a check that only looks.",
                step="create",
            )
    return []
