"""What the stored rounds say of a loop. Nothing is run."""

import time
from collections.abc import Sequence
from functools import partial

from belay.engines.context import Context
from belay.engines.protocol import Listing
from belay.model.doubt import Doubt, Findings
from belay.model.evidence import Evidence, Score
from belay.model.loop import Loop
from belay.model.replies.lists import LoopRow
from belay.model.result import Result
from belay.model.states import EVERY, LIVE
from belay.store import loops, requests, rounds
from belay.store.connection import Store

_UNPROVEN = Findings((Doubt("no-proof", "", "no check fails without the work"),))


def last_evidence(store: Store, loop: Loop) -> Evidence:
    """Return what the next stop would find if nothing changed before it."""
    last = rounds.last(store, loop.id)
    if last is None:
        return Evidence()
    findings = loop.progress.findings
    if loop.owes_proof and last.occasion != "stop":
        findings = _UNPROVEN
    scores = loop.progress.scores
    baseline = rounds.baseline(store, loop.id)
    return Evidence(
        results=_of_present_checks(loop, (*baseline, *last.results)),
        baseline=baseline,
        assessed_at=last.at,
        tree=loop.progress.tree,
        streak=loop.counts.streak + 1,
        findings=findings,
        score=Score(last.value, is_best=last.value == scores.best) if scores and last.value is not None else None,
    )


def _of_present_checks(loop: Loop, results: Sequence[Result]) -> tuple[Result, ...]:
    """Return the newest result of each check that the loop has now, since an amendment may follow a round."""
    newest = {result.id: result for result in results}
    checks = (*loop.checks, loop.spec.metric.check) if loop.spec.metric else loop.checks
    return tuple(newest[check.id] for check in checks if check.id in newest)


def listing(context: Context, *, limit: int) -> Listing:
    """The live loops go first and the others last, each newest first."""
    live = loops.in_state(context.store, LIVE, limit=limit)
    over = loops.in_state(context.store, [state for state in EVERY if state not in LIVE], limit=limit)
    ranked = [(0 if loop.is_live else 2, partial(_row, context, loop)) for loop in live + over]
    return Listing([*ranked], loops.count(context.store))


def _row(context: Context, loop: Loop) -> LoopRow:
    last = rounds.last(context.store, loop.id)
    is_old = last is not None and time.time() - last.at > context.config.stale_converged_days * 86400
    return LoopRow(
        loop,
        focused=loop.is_live,
        stale_converged=loop.state == "converged" and is_old,
        last_round=last,
        requests_waiting=len(requests.waiting(context.store, loop.id)),
    )
