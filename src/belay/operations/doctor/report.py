"""Run every examination, and put the findings into words."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from belay.base.errors import BelayError
from belay.base.text import one_line, plural
from belay.operations.doctor import drill, machine, neighbours, routes
from belay.operations.doctor.finding import Finding, Level, healthy, problem

MARKS: dict[Level, str] = {"ok": "✓", "info": "·", "warning": "!", "problem": "✗"}


def examine(cwd: Path) -> list[Finding]:
    found = routes.find(cwd)
    examinations: list[Callable[[], Iterable[Finding]]] = [
        machine.runtime,
        machine.claude_code,
        partial(routes.claude_files, found),
        partial(routes.hooks, found),
        partial(routes.prompts, found),
        partial(drill.hold_and_gate, found),
        partial(drill.server, found),
        partial(routes.status_line, found),
        machine.command,
        machine.store,
        machine.permissions,
        machine.settings,
        partial(neighbours.keyoku, found),
        partial(neighbours.tokenroom, found),
    ]
    findings: list[Finding] = []
    for examination in examinations:
        try:
            findings.extend(examination())
        except (BelayError, OSError, ImportError) as error:  # one broken part must not hide the others
            fix = "Fix that, then run the doctor again."
            findings.append(problem("doctor", f"an examination failed: {error}", fix))
    return findings


def describe(finding: Finding) -> str:
    """Return the finding's line, without its mark, and its fix on a second line."""
    text = f"{finding.topic:<12} {one_line(finding.message, 1000)}"
    if finding.fix:
        text += f"\n{'':15}{one_line(finding.fix, 500)}"
    return text


def verdict(findings: list[Finding]) -> str:
    counts = Counter(finding.level for finding in findings)
    problems = plural(counts["problem"], "problem")
    warnings = plural(counts["warning"], "warning")
    if healthy(findings):
        return f"belay works, with {warnings}." if counts["warning"] else "belay works."
    return f"{problems} and {warnings}." if counts["warning"] else f"{problems}."


def run() -> str:
    """Return the whole report as plain text, for /belay-doctor. The first line is its headline."""
    findings = examine(Path.cwd())
    headline = verdict(findings)
    for finding in findings:
        # A Claude Code that is too old shows nothing but the headline.
        if (finding.topic, finding.level) == ("claude code", "problem"):
            headline += f" Claude Code {finding.message}. {finding.fix}"
    lines = [f"{MARKS[finding.level]} {describe(finding)}" for finding in findings]
    return "\n".join([headline, *lines])
