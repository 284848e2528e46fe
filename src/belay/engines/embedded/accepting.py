"""The user accepts a loop that needs review."""

from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.engines.context import Context
from belay.engines.embedded import tasks
from belay.engines.embedded.committing import commit_task
from belay.engines.embedded.gathering import gather
from belay.model.doubt import Doubt
from belay.model.loop import Loop
from belay.model.states import Role
from belay.store import loops, rounds, transitions


def accept(context: Context, loop: Loop, role: Role) -> Loop:
    """The files may have changed since the user was told, so the checks are run and examined once more."""
    store = context.store
    tasks.require_all_done(store, loop)
    judged, evidence, round_ = gather(context, loop, quick=False)
    unseen = [doubt for doubt in evidence.findings.doubts if not _was_shown(doubt, loop)]
    with store.transaction():
        rounds.add(store, loop.id, round_._replace(occasion="assess"))
        stands = evidence.passing and loops.get(store, loop.id) == loop
        if stands and not unseen:
            accepted = transitions.apply(store, tasks.accept_all(store, judged), "accept", role)
        elif stands:
            loops.save(store, judged)
    if stands and not unseen:
        return _committed(context, accepted)
    if not stands:
        raise BelayError(
            f"{loop.slug} has changed, or its checks no longer pass, so it is not accepted. See /belay-report."
        )
    raise BelayError(
        f"{loop.slug} is not accepted, because its files have changed again ({one_line(unseen[0].line(), 160)}). "
        "/belay-report shows the diff; approve it again if that is right."
    )


def _committed(context: Context, loop: Loop) -> Loop:
    """A plan's tasks were committed as they ended."""
    if loop.spec.plan or not (commit := commit_task(loop)):
        return loop
    with context.store.transaction():
        latest = loops.get(context.store, loop.id) or loop
        return loops.save(context.store, latest._replace(progress=latest.progress._replace(commit=commit)))


def _was_shown(doubt: Doubt, loop: Loop) -> bool:
    """The user accepts a change, so the same diff may fail other tests by now, or be put in other words."""
    shown = loop.progress.findings.doubts
    if doubt.diff.startswith("---") and not doubt.diff.endswith("…"):  # the whole change
        return any((other.path, other.diff) == (doubt.path, doubt.diff) for other in shown)
    return doubt in shown
