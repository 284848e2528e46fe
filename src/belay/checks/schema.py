"""A check, and how one is read from a criterion in keyoku's schema."""

from typing import Any, NamedTuple

from belay.errors import BelayError

MAX_CHECKS = 50
COMMAND_TIMEOUT_S = 600
_REQUEST_TIMEOUT_S = 30
_KEYOKU_MAX_TIMEOUT_MS = 300_000


class Check(NamedTuple):
    id: str
    description: str
    probe: dict[str, Any]
    assertion: dict[str, Any]

    @property
    def command(self) -> str | None:
        """The shell text of a command probe."""
        return self.probe.get("run")

    @property
    def timeout_s(self) -> float:
        default = COMMAND_TIMEOUT_S if self.command else _REQUEST_TIMEOUT_S
        return float(self.probe.get("timeoutMs", default * 1000) / 1000)

    @property
    def path(self) -> str:
        """The part of the probe's result that the assertion reads."""
        return self.assertion.get("path") or "output"

    def criterion(self) -> dict[str, Any]:
        """This check as keyoku accepts it. keyoku has no timeout past five minutes, and none for an MCP probe."""
        probe = dict(self.probe)
        timeout_ms = probe.pop("timeoutMs", None)
        if timeout_ms and probe["kind"] != "mcp":
            probe["timeoutMs"] = min(timeout_ms, _KEYOKU_MAX_TIMEOUT_MS)
        return {"description": self.description, "probe": probe, "assert": dict(self.assertion)}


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
