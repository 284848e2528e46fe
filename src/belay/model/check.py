"""A check: something to observe, and what must be true of it."""

from typing import Any, Literal, NamedTuple

COMMAND_TIMEOUT_S = 600
_REQUEST_TIMEOUT_S = 30
_KEYOKU_MAX_TIMEOUT_MS = 300_000

# "project" is belay.toml. What the agent or a plan wrote is drafted: the gate's word on it is final.
Author = Literal["user", "project", "agent", "plan"]


class Check(NamedTuple):
    id: str
    description: str
    probe: dict[str, Any]
    assertion: dict[str, Any]
    author: Author = "user"
    accepted: tuple[str, ...] = ()  # the gate's marks for what it did when the user chose it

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
        probe.pop("junit", None)
        timeout_ms = probe.pop("timeoutMs", None)
        if timeout_ms and probe["kind"] != "mcp":
            probe["timeoutMs"] = min(timeout_ms, _KEYOKU_MAX_TIMEOUT_MS)
        return {"description": self.description, "probe": probe, "assert": dict(self.assertion)}
