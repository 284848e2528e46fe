"""A stop: gather the evidence, decide, and record the outcome in one step."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from belay.base import paths
from belay.base.config import Config
from belay.budget import cost
from belay.budget.sources import read_budget
from belay.checks.runner import Cancelled
from belay.keyoku.files import Goal
from belay.loop import endings, notices
from belay.loop.decide import Verdict, decide_stop, free_pass
from belay.loop.evidence import Evidence, Moment, from_keyoku
from belay.loop.measure import Measurement, Watcher, measure, weakened
from belay.model.loop import Loop
from belay.protect.tree import other_worktree
from belay.store import log, loops, memos, requests, rounds, sessions
from belay.store.database import Store

_TURN_SLACK_S = 60


class Stop(NamedTuple):
    session_id: str
    cwd: str
    attempt: str  # the same when the hook retries this stop after the server failed it
    plan_mode: bool = False
    subagent_running: bool = False
    abandoned: Callable[[], bool] = lambda: False


def at_stop(store: Store, config: Config, loop: Loop, goal: Goal | None, stop: Stop) -> Verdict:
    if earlier := _settled(store, stop):
        return earlier
    moment = Moment(time.time(), plan_mode=stop.plan_mode, subagent_running=stop.subagent_running)
    excerpt = ""
    if not (verdict := free_pass(loop, moment)):
        try:
            if loop.engine == "keyoku":
                verdict = _keyoku_stop(store, config, loop, goal, stop)
            else:
                verdict, excerpt = _embedded_stop(store, config, loop, stop)
        except Cancelled:
            verdict = Verdict("cancelled")
    log.record(
        store,
        "loop",
        "hold" if verdict.hold else "release",
        verdict.note.removeprefix("belay: ") or verdict.kind,
        session_id=stop.session_id,
        loop_id=loop.id,
        excerpt=excerpt,
        call_id=stop.attempt,
    )
    return verdict


def _keyoku_stop(store: Store, config: Config, loop: Loop, goal: Goal | None, stop: Stop) -> Verdict:
    moment = _moment(store, config, loop, stop)
    with store.transaction():
        if earlier := _settled(store, stop):
            return earlier
        holds, stale_spent = sessions.get(store, stop.session_id).counts_for(loop.id)
        evidence = from_keyoku(goal, stale_spent=stale_spent)
        verdict = decide_stop(loop._replace(holds=holds), evidence, moment, config)
        if verdict.hold:
            counted = verdict.kind == "block"
            counts = {"goal_holds": holds + counted, "stale_spent": stale_spent or not counted}
            sessions.update(store, stop.session_id, goal_id=loop.id, **counts)
        return _settle(store, stop, verdict)


def _embedded_stop(store: Store, config: Config, armed: Loop, stop: Stop) -> tuple[Verdict, str]:
    def current() -> Loop:
        """The user can pause, disarm, re-arm or take over the loop at any time, from any terminal."""
        loop = loops.get(store, armed.id)
        if not loop or (loop.state, loop.armed_at, loop.session_id) != ("active", armed.armed_at, armed.session_id):
            raise Cancelled
        return loop

    def cancelled() -> bool:
        current()
        return stop.abandoned()

    with _turn(armed, cancelled):
        measured = measure(current(), config, Watcher(cancelled))
        changes = weakened(armed) if measured.passing else ()
        if armed.max_cost is not None:
            cost.catch_up(store, stop.session_id, armed)
        moment = _moment(store, config, armed, stop)
        with store.transaction():
            if earlier := _settled(store, stop):
                return earlier, ""
            loop = current()
            evidence = _evidence(store, loop, measured, stop.session_id)._replace(weakened=changes)
            verdict = decide_stop(loop, evidence, moment, config)
            rounds.add(store, loop.id, "stop", measured.results, session_id=stop.session_id, now=moment.now)
            loop = loop._replace(holds=loop.holds + verdict.hold, streak=evidence.streak, tree=measured.tree_after)
            if not evidence.failing:
                loop = loop._replace(weakened=changes)
            if verdict.state:
                note = notices.quota(moment.budget) if verdict.cause == "budget" else ""
                loop = loop.enter(verdict.state, now=moment.now, cause=verdict.cause, note=note)
            endings.save(store, loop, stop.session_id)
            return _settle(store, stop, verdict), next((result.excerpt for result in evidence.failing), "")


def _evidence(store: Store, loop: Loop, measured: Measurement, session_id: str) -> Evidence:
    last = next(iter(rounds.latest(store, loop.id, limit=1, besides="assess")), None)
    before = last.results if last else ()
    failures = [{r.id: r.signature for r in results if not r.passed} for results in (before, measured.results)]
    repeats = last is not None and failures[0] == failures[1] and measured.tree_before == loop.tree
    # Under a global loop, another session's stop says nothing about whether this one is stuck.
    same_session = last is not None and last.session_id == session_id
    streak = max(loop.streak + same_session, 1) if repeats else 1
    return Evidence(measured.results, streak, regressed=frozenset(result.id for result in before if result.passed))


def _moment(store: Store, config: Config, loop: Loop, stop: Stop) -> Moment:
    now = time.time()
    elsewhere = other_worktree(Path(loop.cwd), Path(stop.cwd)) if loop.checks else None
    return Moment(
        now,
        read_budget(store, config, stop.session_id, now=now),
        other_worktree=str(elsewhere) if elsewhere else None,
        approved=tuple(request.action for request in requests.approved(store, loop.id, now=now)),
    )


def _settled(store: Store, stop: Stop) -> Verdict | None:
    earlier = memos.get(store, f"stop:{stop.session_id}", stop.attempt)
    return Verdict(*earlier) if earlier else None


def _settle(store: Store, stop: Stop, verdict: Verdict) -> Verdict:
    memos.put(store, f"stop:{stop.session_id}", stop.attempt, verdict)
    return verdict


@contextmanager
def _turn(loop: Loop, cancelled: Callable[[], bool]) -> Iterator[None]:
    """A global loop runs its checks for one session at a time."""
    if loop.session_id:
        yield
        return
    with paths.open_lock(paths.private_dir("locks") / loop.id) as lock:
        patience_s = sum(check.timeout_s for check in loop.checks) + _TURN_SLACK_S
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.time() - os.fstat(lock.fileno()).st_mtime > patience_s:
                    break  # whoever holds it is frozen: its checks would have timed out by now
                if cancelled():
                    raise Cancelled from None
                time.sleep(0.05)
        os.utime(lock.fileno())
        yield
