"""Read checks from criteria in keyoku's schema."""

from typing import Any

from belay.base.errors import BelayError
from belay.model.check import COMMAND_TIMEOUT_S, Check

MAX_CHECKS = 50


def command_criterion(command: str, *, timeout_s: float = COMMAND_TIMEOUT_S) -> dict[str, Any]:
    """The criterion that `--check COMMAND` stands for: the command exits 0."""
    return {
        "description": command,
        "probe": {"kind": "command", "run": command, "timeoutMs": round(timeout_s * 1000)},
        "assert": {"path": "exitCode", "op": "eq", "value": 0},
    }


def parse_checks(criteria: object) -> list[Check]:
    """Read a list of criteria. One that is malformed, or could never pass, raises BelayError naming the field."""
    from belay.checks.validation import read_criterion

    if not isinstance(criteria, list) or not 1 <= len(criteria) <= MAX_CHECKS:
        raise BelayError(
            f"criteria must be a list of 1 to {MAX_CHECKS} checks, each with a description, a probe and an assert.",
            field="criteria",
        )
    return [Check(f"c{at + 1}", *read_criterion(criterion, f"criteria[{at}]")) for at, criterion in enumerate(criteria)]
