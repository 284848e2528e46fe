"""A stop: gather the evidence, decide, and record the outcome in one step."""

from belay.checks.probe import Cancelled
from belay.engines import retries
from belay.engines.context import Context
from belay.engines.embedded.gathering import gather
from belay.engines.embedded.turns import turn
from belay.engines.protocol import Stop
from belay.model.decide import decide_stop
from belay.model.evidence import Evidence, Ruling
from belay.model.loop import Loop
from belay.model.records import Round
from belay.model.result import is_full
from belay.model.verdict import Verdict
from belay.store import loops, rounds, transitions
from belay.store.connection import Store


def rule_on(context: Context, armed: Loop, stop: Stop) -> Ruling:
    abandoned = context.watcher.cancelled

    def cancelled() -> bool:
        _current(context.store, armed)
        return abandoned()

    context = context._replace(watcher=context.watcher._replace(cancelled=cancelled))
    try:
        with turn(armed, cancelled):
            while not (ruling := _attempt(context, _current(context.store, armed), stop)):
                pass
            return ruling
    except Cancelled:
        return Ruling(Verdict("cancelled"), armed, Evidence(), stop.moment(armed))


def _current(store: Store, armed: Loop) -> Loop:
    """Read the loop again: the user can pause, disarm, re-arm or take it over at any time, from any terminal."""
    loop = loops.get(store, armed.id)
    if not loop or (loop.state, loop.armed_at, loop.session_id) != ("active", armed.armed_at, armed.session_id):
        raise Cancelled
    return loop


def _attempt(context: Context, loop: Loop, stop: Stop) -> Ruling | None:
    """Return None, having recorded nothing, if the loop was amended while its checks ran."""
    ruling, round_ = _judge(context, loop, stop, quick=True)
    if ruling.verdict.event and not is_full(round_.results):  # speed never changes a verdict
        ruling, round_ = _judge(context, loop, stop, quick=False)
    store = context.store
    with store.transaction():
        if earlier := retries.earlier_ruling(store, stop):
            return earlier
        latest = _current(store, loop)
        if latest.spec != loop.spec or latest.checks != loop.checks:
            return None
        rounds.add(store, loop.id, round_)
        _record(store, _with_counts_of(latest, ruling.loop), ruling, stop)
        return retries.remember(store, stop, ruling)


def _judge(context: Context, loop: Loop, stop: Stop, *, quick: bool) -> tuple[Ruling, Round]:
    judged, evidence, round_ = gather(context, loop, quick=quick)
    moment = stop.moment(loop)
    judged = _with_counts_of(_current(context.store, loop), judged)
    return Ruling(decide_stop(judged, evidence, moment, context.config), judged, evidence, moment), round_


def _with_counts_of(latest: Loop, loop: Loop) -> Loop:
    """Cost, and another process's holds, may have been counted while the checks ran."""
    counts = loop.counts._replace(spent=latest.counts.spent, holds=latest.counts.holds)
    return loop._replace(counts=counts, totals=latest.totals)


def _record(store: Store, loop: Loop, ruling: Ruling, stop: Stop) -> None:
    verdict, evidence = ruling.verdict, ruling.evidence
    loop = loop._replace(progress=loop.progress._replace(closing_words=stop.closing_words))
    if evidence.passing:
        loop = loop._replace(counts=loop.counts._replace(doubts_told=evidence.findings.doubts))
    if verdict.spends_a_hold:
        loop = loop.after_hold()
    if verdict.event:
        note = ruling.moment.budget.summary_with_reset() if verdict.cause == "budget" else ""
        transitions.apply(
            store, loop, verdict.event, "belay", cause=verdict.cause, note=note, session_id=stop.session_id
        )
    else:
        loops.save(store, loop)
