"""`belay init --json`."""

from belay.base.jsonish import Json
from belay.project.scaffold import Outcome


def outcome(outcome: Outcome) -> Json:
    return {
        "path": str(outcome.path),
        "created": outcome.created,
        "added": [check.command for check in outcome.added],
        "checks": outcome.checks,
        "left_out": [{"command": command, "why": why} for command, why in outcome.left_out],
        "missing_programs": outcome.missing_programs,
    }
