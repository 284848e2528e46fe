"""Loops that were left unfinished, or converged long ago."""

from collections.abc import Iterable, Iterator
from functools import partial

from belay.engines import drift
from belay.engines.context import Context
from belay.engines.protocol import Signal
from belay.model.loop import Loop
from belay.model.replies.lists import Suggestion
from belay.store import loops, rounds
from belay.store.connection import Store
from belay.store.database import database_path

_LOOPS = 20
_FORGOTTEN_S = 30 * drift.DAY_S  # a loop that nobody has touched for this long is no longer proposed


def signals(context: Context, *, now: float) -> tuple[list[Loop], Iterable[Signal]]:
    store = context.store
    stale_after_s = context.config.stale_converged_days * drift.DAY_S
    paused = loops.in_state(store, ["paused"], limit=_LOOPS)
    return paused, [*_parked(store, now), *_stale(store, stale_after_s, now)]


def _parked(store: Store, now: float) -> Iterator[Signal]:
    for loop in loops.in_state(store, ["parked"], limit=_LOOPS):
        if loop.allows("adopt", "stranger") and now - loop.changed_at < _FORGOTTEN_S:
            yield Signal("unfocused-autonomous", (loop.id, int(loop.changed_at)), loop.cwd, partial(_take_up, loop))


def _stale(store: Store, stale_after_s: float, now: float) -> Iterator[Signal]:
    for loop in loops.in_state(store, ["converged"], limit=_LOOPS, before=now - stale_after_s):
        if loops.last_in_folder(store, loop.cwd) != loop.id:  # a later loop has looked at that project since
            continue
        last = rounds.last(store, loop.id)
        checked_at = last.at if last else loop.changed_at
        age_s = now - checked_at
        if 0 < age_s - stale_after_s < _FORGOTTEN_S:
            source = {"source": str(database_path())}
            describe = partial(drift.suggestion, loop.id, loop.slug, age_s=age_s, tool="belay_assess", evidence=source)
            yield Signal("stale-converged", (loop.id, int(checked_at + 0.5)), loop.cwd, describe)


def _take_up(loop: Loop) -> Suggestion:
    return Suggestion(
        f"the loop '{loop.slug}' was left unfinished after {loop.counts.holds} of its {loop.bounds.max_holds} holds",
        {"goalId": loop.id, "slug": loop.slug, "cwd": loop.cwd, "source": str(database_path())},
        create={"goal": loop.slug},
    )
