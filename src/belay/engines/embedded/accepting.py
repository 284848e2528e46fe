"""The user accepts a loop that needs review."""

from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.engines.context import Context
from belay.engines.embedded.gathering import gather
from belay.model.loop import Loop
from belay.model.states import Role
from belay.store import loops, rounds, transitions


def accept(context: Context, loop: Loop, role: Role) -> Loop:
    """The files may have changed since the user was told, so the checks are run and examined once more."""
    store = context.store
    judged, evidence, round_ = gather(context, loop, quick=False)
    unseen = [doubt for doubt in evidence.findings.doubts if doubt not in loop.progress.findings.doubts]
    with store.transaction():
        rounds.add(store, loop.id, round_._replace(occasion="assess"))
        stands = evidence.passing and loops.get(store, loop.id) == loop
        if stands and not unseen:
            return transitions.apply(store, judged, "accept", role)
        if stands:
            loops.save(store, judged)
    if not stands:
        raise BelayError(
            f"{loop.slug} has changed, or its checks no longer pass, so it is not accepted. See /belay-report."
        )
    raise BelayError(
        f"{loop.slug} is not accepted, because its checks have changed again ({one_line(unseen[0].line(), 160)}). "
        "/belay-report shows the diff; approve it again if that is right."
    )
