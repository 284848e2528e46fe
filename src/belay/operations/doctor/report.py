"""Run every examination, and put the findings into words."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from belay.base.errors import BelayError
from belay.base.text import one_line, plural
from belay.operations.doctor import drill, machine, neighbours, routes
from belay.operations.doctor.finding import Finding, Level, problem

MARKS: dict[Level, str] = {"ok": "✓", "info": "·", "warning": "!", "problem": "✗"}


def examine(cwd: Path) -> list[Finding]:
    found = routes.find(cwd)
    wired = (routes.claude_files, routes.hooks, routes.slash_commands, drill.hold_and_gate, drill.server)
    examinations: list[Callable[[], Iterable[Finding]]] = [
        *(machine.runtime, machine.claude_code),
        *(partial(examination, found) for examination in (*wired, routes.status_line)),
        *(machine.command, machine.store, machine.permissions, machine.settings),
        *(partial(examination, found) for examination in (neighbours.keyoku, neighbours.tokenroom)),
    ]
    findings: list[Finding] = []
    for examination in examinations:
        try:
            findings.extend(examination())
        except (BelayError, OSError, ImportError) as error:  # one broken part must not hide the others
            findings.append(
                problem("doctor", f"an examination failed: {error}", "Fix that, then run the doctor again.")
            )
    return findings


def healthy(findings: list[Finding]) -> bool:
    return all(finding.level != "problem" for finding in findings)


def describe(finding: Finding) -> str:
    """Return the finding's line, without its mark, and its fix on a second line."""
    fix = f"\n{'':15}{one_line(finding.fix, 500)}" if finding.fix else ""
    return f"{finding.topic:<12} {one_line(finding.message, 1000)}{fix}"


def verdict(findings: list[Finding]) -> str:
    levels = [finding.level for finding in findings]
    counts = [plural(levels.count(level), level) for level in ("problem", "warning") if level in levels]
    if healthy(findings):
        return f"belay works, with {counts[0]}." if counts else "belay works."
    return f"{' and '.join(counts)}."


def as_json(findings: list[Finding]) -> dict[str, Any]:
    return {"ok": healthy(findings), "findings": [finding._asdict() for finding in findings]}


def run() -> str:
    """Return the whole report as plain text, for /belay-doctor. The first line is its headline."""
    findings = examine(Path.cwd())
    return "\n".join([verdict(findings), *(f"{MARKS[finding.level]} {describe(finding)}" for finding in findings)])
