"""The five signs that some work could use a loop, from either engine and from tokenroom."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from belay import paths
from belay.budget.model import Budget
from belay.config import Config
from belay.jsonish import Json, number, string
from belay.keyoku import files as keyoku
from belay.loop.model import Loop
from belay.store import loops, rounds
from belay.store.database import Store, database_path
from belay.text import one_line
from belay.tokenroom import resume

_LOOPS = 20
_DAY_S = 86400
_FORGOTTEN_S = 30 * _DAY_S  # an embedded loop that nobody has touched for this long is no longer proposed


class Signal(NamedTuple):
    kind: str
    identity: tuple[str | float, ...]  # its id is the hash of these, so a dismissal lasts until they change
    cwd: str  # the project that it concerns, if that is known
    describe: Callable[[], Json]  # called only for the few that are shown


def find(store: Store, config: Config, budget: Budget, *, now: float) -> Iterator[Signal]:
    """Yield the signals, the most pressing kinds first."""
    goals: list[Json] = []
    with suppress(keyoku.UnreadableGoals):
        goals = keyoku.goal_rows()
    paused_goals = loops.in_state(store, ["paused"], limit=1000, engine="keyoku")
    if plan := resume.ready_plan(now=now):
        identity = (one_line(plan.summary, 200), plan.created_at, plan.resume_at)
        yield Signal("resume-ready", identity, "", partial(_resume_ready, plan, budget))
    if budget.refilled:
        active = {row["id"]: string(row.get("slug")) for row in goals if row.get("status") == "active"}
        waiting = [loop._replace(slug=active[loop.id] or loop.id) for loop in paused_goals if loop.id in active]
        for loop in [*loops.in_state(store, ["paused"], limit=_LOOPS), *waiting]:
            resets_at = budget.resets_at if budget.window == "5h" else None
            yield Signal("budget-reset", (loop.id, resets_at or ""), loop.cwd, partial(_budget_reset, loop, budget))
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


def _budget_evidence(budget: Budget) -> Json:
    return {"resets_at": budget.resets_at, "left_pct": budget.left_pct, "source": budget.source}


def _resume_ready(plan: resume.Plan, budget: Budget) -> Json:
    summary = one_line(plan.summary, 200)
    placeholder = {"description": "PLACEHOLDER: replace this with a probe and an assertion that prove the work"}
    return {
        "summary": f"deferred work is ready to resume: {summary}",
        "evidence": {
            "summary": summary,
            "est_tokens": plan.est_tokens,
            "resume_at": plan.resume_at,
            "source": plan.source,
        },
        "suggested_create": {"objective": f"finish deferred work: {summary}", "criteria": [placeholder]},
        "needs_probes": True,
    } | ({"amplifier": {"kind": "budget-reset", "evidence": _budget_evidence(budget)}} if budget.refilled else {})


def _budget_reset(loop: Loop, budget: Budget) -> Json:
    slug = one_line(loop.slug, 64)
    return {
        "summary": f"the loop '{slug}' is paused, and the quota is back ({budget.summary() or 'it has just reset'})",
        "evidence": _budget_evidence(budget) | {"paused_goal": loop.id},
        "suggested_action": {"tool": "belay_loop_resume", "arguments": {"goal": loop.id}},
    }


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
