"""Pieces that several views share."""

import time
from collections.abc import Iterable, Sequence

from belay.base.masking import safe
from belay.base.text import duration, one_line
from belay.model.check import Author, Check
from belay.model.loop import Loop
from belay.model.result import Result

PASS, FAIL = "✓", "✗"
_AUTHORS: dict[Author, str] = {"user": "", "project": "belay.toml", "agent": "by Claude", "plan": "from the plan"}


def about(loop: Loop, news: str) -> str:
    return f"belay: {one_line(loop.slug, 64)} {news}"


def some(items: Sequence[str], shown: int = 2) -> str:
    more = f" and {len(items) - shown} more" if len(items) > shown else ""
    return "; ".join(one_line(item, 160) for item in items[:shown]) + more


def bounds(loop: Loop, *, now: float) -> str:
    limits, counts = loop.bounds, loop.counts
    used = [f"{counts.holds} of {limits.max_holds} holds"]
    if limits.max_time_s:
        until = now if loop.is_live else loop.changed_at
        used.append(f"{duration(int(until - counts.clock_from))} of {duration(limits.max_time_s)}")
    if limits.max_cost:
        used.append(f"${counts.spent:.2f} of ${limits.max_cost:.2f}")
    return ", ".join(used)


def check_name(check: Check) -> str:
    """Return a check's real command, and who wrote it if that was not the user."""
    remarks = [_AUTHORS[check.author]]
    if check.command and check.command != check.description:
        remarks.insert(0, one_line(check.description, 60))
    name = safe(check.command or check.description, 120)
    return f"{name} [{', '.join(filter(None, remarks))}]" if any(remarks) else name


def check_lines(results: Iterable[Result], checks: Sequence[Check] = (), *, output: bool = False) -> list[str]:
    """Return a line for each result, named after its check. With *output*, a failure's follows it."""
    names = {check.id: check_name(check) for check in checks}
    lines = []
    for result in results:
        lines.append(f"  {_check_line(result, names.get(result.id))}")
        if output and result.excerpt:
            lines += [f"    | {line}" for line in result.excerpt.splitlines()]
        if output and result.excerpt and result.log:
            lines.append(f"    Full output: {one_line(result.log, 400)}")
    return lines


def _check_line(result: Result, name: str | None) -> str:
    line = f"{PASS if result.passed else FAIL} {name or one_line(result.description or result.id)}"
    if result.outcome == "cannot-start":
        line += ": cannot start"
    if result.detail and not result.passed:
        line += f": {one_line(result.detail, 200)}"
    if result.duration_s >= 0.05:
        line += f" ({duration(result.duration_s)})"
    return line


def columns(rows: Sequence[Sequence[str]], *, indent: str = "  ") -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def clock(at: float) -> str:
    """The time of day, with the date if that is not today."""
    today = time.localtime(at)[:3] == time.localtime()[:3]
    return time.strftime("%H:%M" if today else "%b %d %H:%M", time.localtime(at))


def warning_lines(warnings: Iterable[str]) -> list[str]:
    return [f"Warning: {one_line(warning, 400)}" for warning in warnings]
