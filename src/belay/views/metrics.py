"""What the agent and the user are told of a metric."""

from collections.abc import Callable

from belay.base.config import Config
from belay.base.masking import safe
from belay.base.text import plural
from belay.model.decide import FLAT_ROUNDS
from belay.model.evidence import Ruling
from belay.model.loop import Loop
from belay.model.numbers import spelt
from belay.views import holds
from belay.views.parts import about
from belay.views.quoting import around_failures, lines

_WAY_BACK = "`belay restore --all --to best`"


def aim(loop: Loop) -> str:
    """Return what the metric asks for, and where it stands."""
    metric, scores = loop.spec.metric, loop.progress.scores
    if not (metric and scores):
        return ""
    verb = "Lower" if metric.direction == "minimize" else "Raise"
    target = "" if metric.target is None else f" to {spelt(metric.target)}"
    return f"{verb} the last number that `{safe(metric.check.description, 100)}` prints{target}. {standing(loop)}"


def standing(loop: Loop) -> str:
    scores = loop.progress.scores
    assert scores
    if not scores.best_round:
        return f"It began at {spelt(scores.first)}, and has not been beaten."
    return f"It began at {spelt(scores.first)}; the best is {spelt(scores.best)}, in round {scores.best_round}."


def hold(ruling: Ruling, config: Config) -> str:
    loop = ruling.loop
    head = lines(holds.heading(loop), _this_round(ruling), aim(loop))
    return around_failures(head, ruling.evidence, lines(_advice(ruling), holds.reminders(loop, ruling.moment, config)))


def restore_best(ruling: Ruling) -> str:
    return lines(
        f"[belay] The search is over, and the files are not at their best. {standing(ruling.loop)}",
        f"Run {_WAY_BACK}, change nothing else, and stop. The checks then run on it again.",
        holds.WAY_OUT,
    )


def words_for(ruling: Ruling) -> Callable[[Ruling], str] | None:
    """Return the notice for a verdict that is best told in the metric's own numbers."""
    if ruling.loop.progress.scores is None:
        return None
    if ruling.verdict.event in ("converge", "stall", "exhaust"):
        return _ended
    return _held if ruling.verdict.kind == "block" and ruling.evidence.score else None


def _held(ruling: Ruling) -> str:
    loop, score, scores = ruling.loop, ruling.evidence.score, ruling.loop.progress.scores
    assert score and scores
    figure = f"{spelt(score.value)}, a new best" if score.gained else f"{spelt(score.value)}, best {spelt(scores.best)}"
    return f"belay: hold {loop.counts.holds + 1} of {loop.bounds.max_holds}: {figure} (from {spelt(scores.first)})."


def asked_for_best(ruling: Ruling) -> str:
    return about(
        ruling.loop, f"is nearly done, and Claude is asked to put the best round back. {standing(ruling.loop)}"
    )


def _ended(ruling: Ruling) -> str:
    loop, score, scores = ruling.loop, ruling.evidence.score, ruling.loop.progress.scores
    assert scores
    if ruling.verdict.event == "converge":
        change = f"{spelt(scores.first)} to {spelt(scores.best)}"
        return about(
            loop, f"converged after {plural(loop.totals.holds, 'hold')}: {change}. /belay-report has the record."
        )
    ending = "stalled" if ruling.verdict.event == "stall" else f"ran out of {ruling.verdict.cause}"
    is_at_best = not scores.best_tree or (score is not None and score.is_best)
    files = "" if is_at_best else f" The files are not at that round: {_WAY_BACK} puts it back."
    return about(loop, f"{ending}, not done. {aim(loop)}{files} /belay-resume gives it more.")


def _this_round(ruling: Ruling) -> str:
    score = ruling.evidence.score
    if score is None:
        return "This round does not count, because it fails."
    return f"This round: {spelt(score.value)}, {'a new best' if score.gained else 'no gain'}."


def _advice(ruling: Ruling) -> str:
    loop, score = ruling.loop, ruling.evidence.score
    advice = "Make one change that could improve it, then stop to have it measured."
    if loop.progress.scores and loop.progress.scores.best_tree and not (score and score.is_best):
        advice = f"{_WAY_BACK} brings back the best round. {advice}"
    if loop.spec.metric and loop.spec.metric.target is None:
        advice += f" The loop ends after {FLAT_ROUNDS} rounds with no gain ({loop.counts.flat_rounds} so far)."
    return advice
