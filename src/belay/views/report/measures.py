"""What was measured: the checks and the metric, round by round."""

import re
from collections.abc import Sequence

from belay.base.masking import mask
from belay.base.text import duration, one_line, plural
from belay.model.check import Check
from belay.model.numbers import spelt
from belay.model.replies.report import Report
from belay.model.result import Result
from belay.views import tests
from belay.views.parts import FAIL, PASS, check_author, metric_progress
from belay.views.report.layout import Block, Item, Output, Section, first_few, span

_CHECKS = 12
_FAILURES = 3
_VALUES = 12
_BARS = "▁▂▃▄▅▆▇█"
_CHART_WIDTH = 40
# How linters and type checkers sum up, and how an assertion on a number says that it failed.
_COUNTED = re.compile(r"\b(\d+) (?:errors?|problems?|offenses?|issues?)\b")
_COMPARED = re.compile(r"^\S+ is (-?\d+(?:\.\d+)?),")


def checks(report: Report) -> Section:
    histories: dict[str, list[Result]] = {}
    for round_ in report.rounds:
        for result in round_.results:
            if result.outcome != "not-run":
                histories.setdefault(result.id, []).append(result)
    known = [check for check in report.checks if check.id in histories]
    known.sort(key=lambda check: histories[check.id][-1].passed and len(known) > _CHECKS)
    return Section("Checks", first_few([_check(check, histories[check.id]) for check in known], _CHECKS))


def _check(check: Check, history: Sequence[Result]) -> Item:
    last = history[-1]
    line = f"{PASS if last.passed else FAIL} {span(mask(check.command or check.description))}"
    if author := check_author(check):
        line += f" [{author}]"
    if last.tally and last.partial:
        line += f": {tests.progress_line(history[0], last)}"
    elif last.tally:
        line += f": {tests.summary(last.tally)}"
    elif not last.passed:
        line += f": {one_line(last.detail, 200)}"
    if last.duration_s >= 0.05:
        line += f" ({duration(last.duration_s)})"
    passed_at_once = check.author == "plan" and all(result.passed for result in history[1:])
    if len(history) < 2 or passed_at_once or all(result.passed for result in history):
        return Item(line)
    counts = [_count(result) for result in history]
    if not any(counts):
        return Item(line, [f"By round: {_series([PASS if result.passed else FAIL for result in history])}"])
    cells = [PASS if result.passed else _cell(count) for result, count in zip(history, counts, strict=True)]
    label = "Failures by round" if any(result.tally for result in history) else "By round"
    chart = _chart(counts) if len(set(counts)) > 2 else ""  # the marks say as much of a single slip
    return Item(line, [f"{label}: {_series(cells)} {chart}"])


def _count(result: Result) -> float | None:
    """Return how far a check is from passing, where its result says so."""
    if result.passed:
        compared = None if result.tally else _COMPARED.match(result.detail)
        return float(compared[1]) if compared else 0
    if result.tally:
        return result.tally.failed or None
    found = _COUNTED.findall(result.excerpt) or _COMPARED.findall(result.detail)
    return float(found[-1]) if found else None


def metric(report: Report) -> Section:
    loop = report.loop
    if not (loop.spec.metric and loop.progress.scores):
        return Section("Metric", [])
    values = [round_.value for round_ in report.rounds if round_.occasion in ("arm", "stop", "set-aside")]
    headline = f"{loop.spec.metric.direction.title()} {span(mask(loop.spec.metric.check.command or ''))}"
    more = [metric_progress(loop), f"By round: {_series([_cell(value) for value in values])} {_chart(values)}"]
    return Section("Metric", [Item(headline, more)])


def failure(report: Report) -> Section:
    """Show only what fails now. A failure that was fixed is history."""
    if not report.rounds:
        return Section("Still failing", [])
    commands = {check.id: check.command for check in report.checks}
    failed = [result for result in report.rounds[-1].results if not result.passed and result.excerpt]
    blocks: list[Block] = []
    for result in failed[:_FAILURES]:
        blocks += [
            Item(span(mask(commands.get(result.id) or result.description))),
            Output(result.excerpt, log=result.log),
        ]
    if len(failed) > _FAILURES:
        blocks.append(Item(f"… and {plural(len(failed) - _FAILURES, 'more check')}"))
    return Section("Still failing", blocks)


def _cell(value: float | None) -> str:
    return FAIL if value is None else spelt(value)


def _series(cells: Sequence[str]) -> str:
    """A long series keeps its start and its end."""
    return " ".join(cells if len(cells) <= _VALUES else [cells[0], "…", *cells[2 - _VALUES :]])


def _chart(values: Sequence[float | None]) -> str:
    """Return a line of bars, with a dot for a round that has no value. Too few values, or equal ones, get none."""
    known = [value for value in values if value is not None]
    if len(known) < 3 or min(known) == max(known):
        return ""
    low, spread = min(known), max(known) - min(known)
    width = min(len(values), _CHART_WIDTH)
    sampled = [values[round(column * (len(values) - 1) / (width - 1))] for column in range(width)]
    return "".join("·" if value is None else _BARS[round((value - low) / spread * 7)] for value in sampled)
