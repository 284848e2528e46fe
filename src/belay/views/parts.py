"""Pieces that several views share."""

import time
from collections.abc import Iterable, Sequence

from belay.base.jsonish import Json
from belay.base.text import duration, one_line

PASS, FAIL = "✓", "✗"


def check_line(check: Json) -> str:
    took = f" ({duration(check['duration_s'])})" if check["duration_s"] >= 0.05 else ""
    problem = "cannot start: " * (check["outcome"] == "cannot-start") + one_line(check["detail"], 200)
    outcome = "" if check["passed"] or not problem else f": {problem}"
    return f"{PASS if check['passed'] else FAIL} {one_line(check['description'] or check['id'])}{outcome}{took}"


def check_lines(checks: Iterable[Json]) -> list[str]:
    """Each check, with the output of those that carry it."""
    lines = []
    for check in checks:
        lines.append(f"  {check_line(check)}")
        lines += [f"    | {line}" for line in check.get("output", "").splitlines()]
        lines += [f"    Full output: {one_line(check['log'], 400)}"] if check.get("log") and check["output"] else []
    return lines


def columns(rows: Sequence[Sequence[str]], *, indent: str = "  ") -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def clock(at: float) -> str:
    """The time of day, with the date if that is not today."""
    today = time.localtime(at)[:3] == time.localtime()[:3]
    return time.strftime("%H:%M" if today else "%b %d %H:%M", time.localtime(at))


def warning_lines(warnings: Iterable[str]) -> list[str]:
    return [f"Warning: {one_line(warning, 400)}" for warning in warnings]
