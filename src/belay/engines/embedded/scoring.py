"""Measure a metric, and keep its best round."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from belay.base.errors import BelayError
from belay.base.masking import safe
from belay.base.text import one_line, plural
from belay.checkpoints.project import BEST
from belay.engines.context import Context
from belay.engines.embedded import measuring, saving
from belay.engines.embedded.measuring import Measurement
from belay.model.evidence import Score
from belay.model.loop import Loop
from belay.model.numbers import last_number, spelt
from belay.model.progress import Scores
from belay.model.records import Round
from belay.model.result import Result
from belay.model.spec import Metric
from belay.store import rounds

# grep exits 1 when it counts nothing, which is the very result that is hoped for.
_ENDS_IN_A_COUNT = re.compile(r"\b(?:[ef]?grep|rg)\b[^|;&]*\s(?:-[a-zA-Z]*c[a-zA-Z]*|--count)\b[^;&]*$")


class Reading(NamedTuple):
    result: Result
    value: float | None  # None: the command crashed or printed no number


def begin(context: Context, loop: Loop, metric: Metric, *, checks_pass: bool) -> tuple[Loop, list[str]]:
    """Return *loop* with the value that it has to beat, and warnings. Refuse a metric that gives none.

    It is the better of two readings, since a first run is often slow for want of a cache.
    """
    checkpoints = saving.checkpoints(loop)
    before = checkpoints.take()
    readings = [_require_a_number(_read(context, loop, metric)) for _ in range(2)]
    (value, line), (again, other_line) = readings
    if metric.beats(again, value):
        value, line = again, other_line
    if metric.is_reached_by(value) and not loop.options.allow_passing:
        raise BelayError(
            f"the metric is {spelt(value)} already, which meets the target. Nothing was armed. "
            "Set a harder target, or check --minimize against --maximize.",
            step="create",
        )
    scores = Scores(first=value, best=value, first_line=line)
    checkpoint = checkpoints.take()
    if checks_pass:
        checkpoints.keep(BEST, checkpoint.id)
        scores = scores._replace(best_tree=checkpoint.fingerprint)
    changes = checkpoints.changes(before.id, checkpoint.id)
    rewritten = [change.path for change in changes if change.kind != "added" and not change.ignored]
    loop = loop._replace(progress=loop.progress._replace(scores=scores, tree=checkpoint.fingerprint))
    return loop, list(_surprises(metric, value, rewritten))


def _surprises(metric: Metric, value: float, rewritten: list[str]) -> Iterator[str]:
    if rewritten:
        yield (
            f"The metric's own command changed {plural(len(rewritten), 'file')}, such as {one_line(rewritten[0], 80)}. "
            "If it should only look, /belay-restore --all undoes that; then arm it with another command."
        )
    if metric.direction == "minimize" and value == 0 and metric.target is None:
        yield "The metric starts at 0. If it is a count, there is nothing left to lower."


def score(context: Context, loop: Loop, measured: Measurement) -> tuple[Measurement, Score | None]:
    """Add the metric to a round whose checks pass. If it gives no number, the round fails."""
    is_best_tree = loop.progress.scores is not None and measured.tree_before == loop.progress.scores.best_tree
    found = _confirmed(context, loop, is_best_tree=is_best_tree)
    measured = measured._replace(tree_after=saving.fingerprint(loop))
    if isinstance(found, Result):
        return measured._replace(results=(*measured.results, found)), None
    return measured, found


def _confirmed(context: Context, loop: Loop, *, is_best_tree: bool) -> Score | Result:
    """An apparent gain is measured again, and the worse reading counts. The best tree cannot gain on itself."""
    metric, scores = loop.spec.metric, loop.progress.scores
    assert metric and scores
    result, value = _read(context, loop, metric)
    if value is None:
        return result
    if is_best_tree:
        return Score(value, is_best=True)
    if metric.beats(value, scores.best):
        result, again = _read(context, loop, metric)
        if again is None:
            return result
        value = again if metric.beats(value, again) else value
    gained = metric.beats(value, scores.best) or not scores.best_tree
    return Score(value, gained=gained, is_best=gained or value == scores.best)


def after_round(context: Context, loop: Loop, round_: Round, *, gained: bool) -> Loop:
    """Return *loop* with this round counted: as its new best, or as one more with no gain."""
    counts, scores = loop.counts, loop.progress.scores
    if not (gained and scores and round_.value is not None):
        return loop._replace(counts=counts._replace(flat_rounds=counts.flat_rounds + 1))
    scores = scores._replace(
        best=round_.value,
        best_round=rounds.next_number(context.store, loop.id),
        best_tree=saving.checkpoints(loop).get(round_.checkpoint).fingerprint,
    )
    is_out_of_holds = counts.holds >= loop.bounds.max_holds
    counts = counts._replace(flat_rounds=0, asked_for_best=counts.asked_for_best and is_out_of_holds)
    return loop._replace(counts=counts, progress=loop.progress._replace(scores=scores))


def keep_if_best(loop: Loop, round_: Round) -> None:
    """Spare a recorded round's checkpoint from pruning, if it is the best."""
    scores = loop.progress.scores
    if scores and scores.best_round == round_.number:
        saving.checkpoints(loop).keep(BEST, round_.checkpoint)
    elif scores and not scores.best_tree:  # a reviewer may have rejected it
        saving.checkpoints(loop).release(BEST)


def _read(context: Context, loop: Loop, metric: Metric) -> Reading:
    (result,) = measuring.run(context, loop, [metric.check])
    line = result.number_line or ""
    if result.detail == "exited 1" and line == "0" and _ENDS_IN_A_COUNT.search(metric.check.command or ""):
        return Reading(result, 0)
    if not result.passed:
        return Reading(result, None)
    if (value := last_number(line)) is None:
        detail = "printed no number"
        return Reading(result._replace(passed=False, outcome="failed", detail=detail, signature=detail), None)
    return Reading(result, value)


def _require_a_number(reading: Reading) -> tuple[float, str]:
    result = reading.result
    if reading.value is None:
        last_words = f" ({safe(result.excerpt.splitlines()[-1], 160)})" if result.excerpt else ""
        raise BelayError(
            f"the metric `{safe(result.description, 80)}` {result.detail}{last_words}. Nothing was armed. "
            "It must exit 0, and print its value as the last number on standard output.",
            step="create",
        )
    return reading.value, safe(result.number_line or "", 160)
