"""Run a loop's checks now. This ends no loop and spends no hold."""

import time

from belay.engines.context import Context
from belay.engines.embedded import measuring, saving, verdict
from belay.model.records import Round
from belay.model.replies.changes import Assessed
from belay.operations import lookup
from belay.store import loops, rounds


def assess(context: Context, *, goal: str | None = None) -> Assessed:
    store = context.store
    loop = lookup.with_checks(context, goal)
    with verdict.own_files(context, loop):
        measured = measuring.measure(context, loop)
        checkpoint = saving.take(loop) if loop.unfinished else ""
    findings = loop.progress.findings._replace(doubts=())
    if loop.unfinished and measured.passing:
        findings = verdict.examine(
            context, loop, measured.results, rounds.baseline(store, loop.id), checkpoint=checkpoint
        )
    with store.transaction():
        latest = loops.get(store, loop.id)
        if latest and latest.armed_at == loop.armed_at:
            rounds.add(
                store, loop.id, Round(time.time(), "assess", measured.results, context.caller.session_id, checkpoint)
            )
            progress = latest.progress
            if progress.tree == measured.tree_before:  # what the checks wrote is not progress
                progress = progress._replace(tree=measured.tree_after)
            if latest.is_live and measured.passing:
                progress = progress._replace(findings=findings)
            loops.save(store, latest._replace(progress=progress))
    return Assessed(latest or loop, measured.results, findings.doubts)
