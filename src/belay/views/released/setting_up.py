"""`belay install`, `uninstall`, `bundle` and `doctor`, with --json."""

from belay.base.jsonish import Json
from belay.operations.doctor.finding import Finding, healthy
from belay.operations.install.files import Change
from belay.operations.install.plan import Plan


def plan(plan: Plan, *, dry_run: bool) -> Json:
    changes = [_change(change) for change in plan.changes]
    return {"ok": True, "dry_run": dry_run, "changes": changes, "notes": plan.notes}


def bundled(done: Plan, findings: list[Finding]) -> Json:
    return plan(done, dry_run=False) | {"ok": healthy(findings), "doctor": doctor(findings)}


def doctor(findings: list[Finding]) -> Json:
    return {"ok": healthy(findings), "findings": [_finding(finding) for finding in findings]}


def _change(change: Change) -> Json:
    described: Json = {"path": str(change.path), "action": change.action}
    if change.kind == "json":
        described["patch"] = change.patch
    return described


def _finding(finding: Finding) -> Json:
    return {"level": finding.level, "topic": finding.topic, "message": finding.message, "fix": finding.fix}
