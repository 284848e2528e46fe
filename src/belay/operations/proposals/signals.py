"""The signs that some work could use a loop, from either engine."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from belay.base import paths
from belay.base.config import Config
from belay.base.jsonish import Json, number, string
from belay.base.text import one_line
from belay.keyoku import files as keyoku
from belay.model.loop import Loop
from belay.store import loops, rounds
from belay.store.database import Store, database_path

_LOOPS = 20
_DAY_S = 86400
_FORGOTTEN_S = 30 * _DAY_S  # an embedded loop that nobody has touched for this long is no longer proposed


class Signal(NamedTuple):
    kind: str
    identity: tuple[str | float, ...]  # its id is the hash of these, so a dismissal lasts until they change
    cwd: str  # the project that it concerns, if that is known
    describe: Callable[[], Json]  # called only for the few that are shown


def find(store: Store, config: Config, session_id: str | None, *, now: float) -> Iterator[Signal]:
    """Yield the signals, the most pressing kinds first."""
    goals: list[Json] = []
    with suppress(keyoku.UnreadableGoals):
        goals = keyoku.goal_rows()
    paused_goals = loops.in_state(store, ["paused"], limit=1000, engine="keyoku")
    active = {row["id"]: string(row.get("slug")) for row in goals if row.get("status") == "active"}
    paused = loops.in_state(store, ["paused"], limit=_LOOPS)
    paused += [loop._replace(slug=active[loop.id] or loop.id) for loop in paused_goals if loop.id in active]
    if paused or paths.tokenroom_dir().exists():
        from belay.operations.proposals import quota_signals  # most sessions start without reading the budget

        yield from quota_signals.find(store, config, session_id, paused, now=now)
    yield from _undriven(store, goals, {loop.id for loop in paused_goals}, now)
    yield from _stale(store, goals, config.stale_converged_days, now)
    for suggestion in keyoku.ripe_suggestions(now=now):
        yield Signal("keyoku-ripe", (suggestion["key"], ""), "", partial(_ripe, suggestion))


def _undriven(store: Store, goals: list[Json], paused: set[str], now: float) -> Iterator[Signal]:
    for loop in loops.in_state(store, ["parked"], limit=_LOOPS):
        if loop.cause != "user" and now - loop.changed_at < _FORGOTTEN_S:
            yield Signal("unfocused-autonomous", (loop.id, int(loop.changed_at)), loop.cwd, partial(_parked, loop))
    focus = keyoku.focus()
    driven = paused | {focus.goal_id if focus else ""}
    for row in goals:
        if (row.get("status"), row.get("autonomy")) == ("active", "autonomous") and row["id"] not in driven:
            yield Signal("unfocused-autonomous", (row["id"],), string(row.get("cwd")), partial(_unfocused, row))


def _stale(store: Store, goals: list[Json], days: float, now: float) -> Iterator[Signal]:
    for loop in loops.in_state(store, ["converged"], limit=_LOOPS, before=now - days * _DAY_S):
        if loops.last_in_folder(store, loop.cwd) != loop.id:  # a later loop has looked at that project since
            continue
        at = max((round_.at for round_ in rounds.latest(store, loop.id, limit=1)), default=loop.changed_at)
        if 0 < now - at - days * _DAY_S < _FORGOTTEN_S:
            describe = partial(_drift, loop.id, loop.slug, now - at, "belay_assess", str(database_path()), {})
            yield Signal("stale-converged", (loop.id, int(at + 0.5)), loop.cwd, describe)
    source = str(keyoku.goals_path())
    for row in goals:
        if assessed := keyoku.stale_since(row, days, now=now):
            describe = partial(_drift, row["id"], string(row.get("slug")), now - assessed, "goal_assess", source, row)
            yield Signal("stale-converged", (row["id"], int(assessed + 0.5)), string(row.get("cwd")), describe)


def _parked(loop: Loop) -> Json:
    return {
        "summary": f"the loop '{loop.slug}' was left unfinished after {loop.holds} of its {loop.max_holds} holds",
        "evidence": {"goalId": loop.id, "slug": loop.slug, "cwd": loop.cwd, "source": str(database_path())},
        "suggested_create": {"goal": loop.slug},
    }


def _unfocused(row: Json) -> Json:
    goal = keyoku.goal(row)
    slug, used, limit = one_line(goal.slug, 64), goal.used_iterations, goal.max_iterations
    figures = {"usedIterations": used, "maxIterations": limit, "lastAssessedAt": goal.last_assessed_at}
    return {
        "summary": f"nobody is driving the autonomous goal '{slug}' ({used or 0:g} of {limit or 0:g} iterations used)",
        "evidence": {"goalId": goal.id, "slug": slug, **figures, "source": str(keyoku.goals_path())},
        "suggested_create": {"goal": slug if slug == goal.slug else goal.id},
    }


def _drift(goal_id: str, slug: str, age_s: float, tool: str, source: str, row: Json) -> Json:
    slug, days = one_line(slug or goal_id, 64), int(age_s / _DAY_S)
    times = {name: one_line(string(row[name]), 30) or None for name in ("convergedAt", "lastAssessedAt") if name in row}
    return {
        "summary": f"'{slug}' converged, but has not been checked for {days} days and may have drifted",
        "evidence": {"goalId": goal_id, "slug": slug, **times, "age_days": days, "source": source},
        "suggested_action": {"tool": tool, "arguments": {"goal": slug}},
    }


def _ripe(suggestion: Json) -> Json:
    name = one_line(string(suggestion.get("name")) or suggestion["key"], 200)
    source = str(paths.keyoku_home() / "ripe.json")
    return {
        "summary": f"keyoku has seen steps repeat, and can save them as a workflow: {name}",
        "evidence": {
            "key": one_line(suggestion["key"], 200),
            "count": number(suggestion.get("count")),
            "source": source,
        },
    }
