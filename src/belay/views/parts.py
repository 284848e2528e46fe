"""Pieces that several views share."""

import time
from collections.abc import Iterable, Sequence

from belay.base.masking import safe
from belay.base.text import duration, one_line
from belay.model.check import Author, Check
from belay.model.loop import Loop
from belay.model.numbers import spelt
from belay.model.result import Result
from belay.views import tests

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


def tasks_done(loop: Loop) -> str:
    return f"{loop.progress.tasks_converged} of {loop.spec.plan.size} done" if loop.spec.plan else ""


def metric_progress(loop: Loop) -> str:
    """Return a metric's first and best values, such as `12 → 9 (25% lower) in round 4; the target is 8`."""
    metric, scores = loop.spec.metric, loop.progress.scores
    if not (metric and scores):
        return ""
    if scores.best == scores.first:
        line = f"{spelt(scores.first)}, as at arming"
    else:
        line = f"{spelt(scores.first)} → {spelt(scores.best)}"
        if scores.first > 0:
            change = abs(scores.best / scores.first - 1) * 100
            line += f" ({float(f'{change:.3g}'):g}% {'lower' if scores.best < scores.first else 'higher'})"
        line += f" in round {scores.best_round}"
    return line if metric.target is None else f"{line}; the target is {spelt(metric.target)}"


def headway(loop: Loop) -> str:
    """Say in a word or two how far a plan or a metric has got."""
    plan, step, scores = loop.spec.plan, loop.progress.step, loop.progress.scores
    if plan and step and loop.is_live:
        return f"task {step.number}/{plan.size}"
    if plan:
        return f"{loop.progress.tasks_converged}/{plan.size} done"
    return f"best {scores.best:.6g}" if scores else ""


def check_author(check: Check) -> str:
    """Say who wrote a check, unless the user did."""
    return _AUTHORS[check.author]


def check_name(check: Check) -> str:
    """Return a check's real command, and who wrote it if that was not the user."""
    remarks = [check_author(check)]
    if check.command and check.command != check.description:
        remarks.insert(0, one_line(check.description, 60))
    name = safe(check.command or check.description, 120)
    return f"{name} [{', '.join(filter(None, remarks))}]" if any(remarks) else name


def check_lines(
    results: Iterable[Result], checks: Sequence[Check] = (), *, output: bool = False, baseline: Sequence[Result] = ()
) -> list[str]:
    """Return a line for each result, named after its check. With *output*, a failure's follows it."""
    names = {check.id: check_name(check) for check in checks}
    before = {result.id: result for result in baseline}
    lines = []
    for result in results:
        lines.append(f"  {_check_line(result, names.get(result.id), before.get(result.id))}")
        if output and result.excerpt:
            lines += [f"    | {line}" for line in result.excerpt.splitlines()]
        if output and result.excerpt and result.log:
            lines.append(f"    Full output: {one_line(result.log, 400)}")
    return lines


def mark(result: Result) -> str:
    if result.outcome == "not-run":
        return "·"
    return PASS if result.passed else FAIL


def _check_line(result: Result, name: str | None, before: Result | None) -> str:
    line = f"{mark(result)} {name or safe(result.description or result.id, 120)}"
    if result.outcome == "cannot-start":
        line += ": cannot start"
    if result.detail and not result.passed:
        line += f": {one_line(result.detail, 200)}"
    if result.tally and result.passed:
        line += f": {tests.summary(result.tally)}"
    elif result.tally:
        line += f"; {tests.progress_line(before, result)}"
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
