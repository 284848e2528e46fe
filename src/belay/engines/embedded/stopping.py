"""A stop: gather the evidence, decide, and record the outcome in one step."""

from belay.checks.probe import Cancelled
from belay.engines import retries
from belay.engines.context import Context
from belay.engines.embedded import handover, scoring, tasks
from belay.engines.embedded.gathering import gather
from belay.engines.embedded.handover import Outcome
from belay.engines.embedded.rollback import NotRolledBack
from belay.engines.embedded.turns import turn
from belay.engines.protocol import Stop
from belay.model.decide import decide_stop
from belay.model.evidence import Evidence, Ruling
from belay.model.loop import Loop
from belay.model.records import Round
from belay.model.result import is_full
from belay.model.reviewed import with_review
from belay.model.verdict import Verdict
from belay.store import loops, rounds, steps, transitions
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
    if not loop or (loop.state, loop.armed_at, loop.session_id) != (armed.state, armed.armed_at, armed.session_id):
        raise Cancelled
    return loop


def _attempt(context: Context, loop: Loop, stop: Stop) -> Ruling | None:
    """Return None, having recorded nothing, if the loop was amended while its checks ran."""
    store = context.store
    ruling, round_ = _judge_in_full_if_it_ends(context, loop, stop)
    if _was_amended(loop, _current(store, loop)):  # so nothing is committed or rolled back on the old terms
        return None
    outcome = _outcome(context, ruling, round_, stop)
    with store.transaction():
        if earlier := retries.earlier_ruling(store, stop):
            return earlier
        latest = _current(store, loop)
        if _was_amended(loop, latest):
            return None
        _record(store, latest, outcome, stop)
        return retries.remember(store, stop, outcome.ruling)


def _was_amended(loop: Loop, latest: Loop) -> bool:
    return latest.spec != loop.spec or latest.checks != loop.checks


def _judge_in_full_if_it_ends(context: Context, loop: Loop, stop: Stop) -> tuple[Ruling, Round]:
    ruling, round_ = _judge(context, loop, stop, quick=True)
    if ruling.verdict.event not in (None, "wait") and not is_full(round_.results):  # speed never changes a verdict
        return _judge(context, loop, stop, quick=False)
    return ruling, round_


def _outcome(context: Context, ruling: Ruling, round_: Round, stop: Stop) -> Outcome:
    try:
        return _acted_on(context, ruling, round_, stop)
    except NotRolledBack as problem:
        paused = Verdict("not-rolled-back", "pause", "rollback")
        return Outcome(ruling._replace(verdict=paused, loop=ruling.loop._replace(note=str(problem))), round_)


def _acted_on(context: Context, ruling: Ruling, round_: Round, stop: Stop) -> Outcome:
    if ruling.verdict.kind == "restore-best" and not ruling.moment.attended:
        put_back = handover.put_best_back(context, ruling, round_)
        ruling, round_ = _judge(context, _told(ruling), stop, quick=False)
        ruling = ruling._replace(put_back=put_back)
    return handover.follow(context, ruling, round_)


def _judge(context: Context, loop: Loop, stop: Stop, *, quick: bool) -> tuple[Ruling, Round]:
    judged, evidence, round_ = gather(context, loop, quick=quick)
    moment = stop.moment(loop)
    judged = _with_counts_of(_current(context.store, loop), judged)
    judged = judged._replace(progress=judged.progress._replace(closing_words=stop.closing_words))
    return with_review(Ruling(decide_stop(judged, evidence, moment, context.config), judged, evidence, moment)), round_


def _with_counts_of(latest: Loop, loop: Loop) -> Loop:
    """Cost, and another process's holds, may have been counted while the checks ran."""
    counts = loop.counts._replace(spent=latest.counts.spent, holds=latest.counts.holds)
    return loop._replace(counts=counts, totals=latest.totals)


def _told(ruling: Ruling) -> Loop:
    """Return the loop with a note of what the agent has now been told, since some things are said only once."""
    loop, evidence = ruling.loop, ruling.evidence
    counts = loop.counts
    if evidence.passing:
        counts = counts._replace(doubts_told=evidence.findings.doubts)
    if ruling.verdict.kind == "restore-best":
        counts = counts._replace(asked_for_best=True)
    return loop._replace(counts=counts)


def _record(store: Store, latest: Loop, outcome: Outcome, stop: Stop) -> None:
    ruling = outcome.ruling
    verdict = ruling.verdict
    loop = _with_counts_of(latest, ruling.handover.loop if ruling.handover else _told(ruling))
    if outcome.round:
        scoring.keep_if_best(loop, rounds.add(store, loop.id, outcome.round))
    if ruling.handover:
        steps.save(store, loop.id, ruling.handover.ended)
    if outcome.started:
        tasks.record(store, outcome.started)
        loop = loop._replace(counts=loop.counts.for_next_task())
    if loop.allows("move-on", "belay"):
        loop = transitions.apply(store, loop, "move-on", "belay")
    if verdict.spends_a_hold:
        loop = loop.after_hold()
    if verdict.event:
        note = _note(ruling)
        transitions.apply(
            store, loop, verdict.event, "belay", cause=verdict.cause, note=note, session_id=stop.session_id
        )
    else:
        loops.save(store, loop)


def _note(ruling: Ruling) -> str:
    if ruling.verdict.cause == "budget":
        return ruling.moment.budget.summary_with_reset()
    if ruling.verdict.cause == "rollback":
        return ruling.loop.note
    unconverged = ruling.handover.unconverged if ruling.handover else None
    return unconverged.question if unconverged else ""
