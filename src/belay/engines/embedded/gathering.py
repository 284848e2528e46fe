"""Gather the evidence for a stop: run the checks, and if they pass, examine what the pass is worth."""

import time
from typing import NamedTuple

from belay.engines.context import Context
from belay.engines.embedded import measuring, saving, scoring, verdict
from belay.engines.embedded.measuring import Measurement
from belay.model.evidence import Evidence
from belay.model.loop import Loop
from belay.model.records import Round
from belay.model.result import fails_alike
from belay.store import rounds


class Gathered(NamedTuple):
    loop: Loop  # with the progress that this round has shown
    evidence: Evidence
    round: Round


def gather(context: Context, loop: Loop, *, quick: bool) -> Gathered:
    """Nothing is stored, but for the round's checkpoint."""
    store, session_id = context.store, context.caller.session_id
    previous = rounds.last(store, loop.id, besides="assess")
    with verdict.own_files(context, loop):
        measured = measuring.measure(context, loop, quick=quick)
        streak = _streak(loop, previous, measured, session_id)
        score = None
        if loop.spec.metric and measured.passing:
            measured, score = scoring.score(context, loop, measured)
        checkpoint = saving.take(loop)
    step = loop.progress.step
    round_ = Round(time.time(), "stop", measured.results, session_id, checkpoint, step.number if step else None)
    evidence = Evidence(
        results=measured.results,
        baseline=rounds.baseline(store, loop.id),
        tree=measured.tree_before,
        streak=streak,
        regressed=frozenset(result.id for result in previous.results if result.passed) if previous else frozenset(),
        score=score,
    )
    progress = loop.progress._replace(tree=measured.tree_after)
    if measured.passing and (score is None or score.is_best):  # a round that cannot be kept need not be honest
        findings = verdict.examine(context, loop, measured.results, evidence.baseline, checkpoint=checkpoint)
        evidence = evidence._replace(findings=findings)
        progress = progress._replace(findings=findings)
    loop = loop._replace(progress=progress, counts=loop.counts._replace(streak=streak))
    if loop.spec.metric:
        round_ = round_._replace(value=score.value if score else None)
        gained = score is not None and score.gained and not evidence.findings.doubts
        loop = scoring.after_round(context, loop, round_, gained=gained)
    return Gathered(loop, evidence, round_)


def _streak(loop: Loop, previous: Round | None, measured: Measurement, session_id: str | None) -> int:
    """Count the stops in a row with the same failures and no file changed."""
    if previous is None or measured.tree_before != loop.progress.tree:
        return 1
    before = {result.id: result for result in previous.results}
    if not all(now.id in before and fails_alike(before[now.id], now) for now in measured.results):
        return 1
    # Under a global loop, another session's stop says nothing about whether this one is stuck.
    if previous.session_id != session_id:
        return max(loop.counts.streak, 1)
    return loop.counts.streak + 1
