"""`belay gate explain --json`."""

from belay.base.jsonish import Json
from belay.gate.finding import Finding


def explained(finding: Finding | None, *, root: str, warnings: list[str]) -> Json:
    if finding is None:
        return {"decision": "pass", "root": root, "warnings": warnings}
    return {
        "decision": "ask",
        "label": finding.label,
        "why": finding.why,
        "part": finding.part,
        "via": finding.via,
        "protected": finding.protected,
        "line": finding.line(),
        "root": root,
        "warnings": warnings,
    }
