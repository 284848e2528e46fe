"""Look over all of keyoku's goals, for the list and for proposals."""

import time
from collections.abc import Iterable, Iterator
from functools import partial

from belay.base import paths
from belay.base.jsonish import Json, number, string
from belay.base.text import one_line
from belay.engines import drift
from belay.engines.context import Context
from belay.engines.keyoku.goals import as_loop
from belay.engines.protocol import Listing, Signal
from belay.keyoku import files as keyoku
from belay.model.loop import Loop
from belay.model.replies.lists import LoopRow, Suggestion
from belay.model.states import LIVE
from belay.store import loops, sessions

_GOALS = 1000


def listing(context: Context) -> Listing:
    """List the goals that are a loop, or could be one."""
    armed = {loop.id for loop in loops.in_state(context.store, LIVE, limit=_GOALS, engine="keyoku")}
    focused = _focused_id()
    rows = [
        row
        for row in _rows()
        if row["id"] in armed or row["id"] == focused or _runs_by_itself(row) or _stale_since(context, row)
    ]
    rows.sort(key=lambda row: (row["id"] != focused, row["id"] not in armed, row.get("status") != "active"))
    return Listing([(1, partial(_listed, context, row, focused)) for row in rows], len(rows))


def signals(context: Context, *, now: float) -> tuple[list[Loop], Iterable[Signal]]:
    rows = _rows()
    paused = loops.in_state(context.store, ["paused"], limit=_GOALS, engine="keyoku")
    slugs = {row["id"]: string(row.get("slug")) for row in rows if row.get("status") == "active"}
    resumable = [loop._replace(slug=slugs[loop.id] or loop.id) for loop in paused if loop.id in slugs]
    driven = {_focused_id(), *(loop.id for loop in paused)}
    return resumable, _signals(context, rows, driven, now)


def _signals(context: Context, rows: list[Json], driven: set[str | None], now: float) -> Iterator[Signal]:
    for row in rows:
        cwd = string(row.get("cwd"))
        if _runs_by_itself(row) and row["id"] not in driven:
            yield Signal("unfocused-autonomous", (row["id"],), cwd, partial(_unfocused, row))
        if assessed := _stale_since(context, row):
            identity = (row["id"], int(assessed + 0.5))
            yield Signal("stale-converged", identity, cwd, partial(_drifted, row, now - assessed))
    for suggestion in keyoku.ripe_suggestions(now=now):
        yield Signal("keyoku-ripe", (suggestion["key"], ""), "", partial(_ripe, suggestion))


def _rows() -> list[Json]:
    try:
        return keyoku.goal_rows()
    except keyoku.UnreadableGoals:
        return []  # status and the Stop hook report that


def _focused_id() -> str | None:
    focus = keyoku.focus()
    return focus.goal_id if focus else None


def _runs_by_itself(row: Json) -> bool:
    return row.get("status") == "active" and row.get("autonomy") == "autonomous"


def _stale_since(context: Context, row: Json) -> float | None:
    return keyoku.stale_since(row, context.config.stale_converged_days, now=time.time())


def _listed(context: Context, row: Json, focused: str | None) -> LoopRow:
    goal = keyoku.goal(row)
    loop = as_loop(context.store, goal.id, goal.slug)
    holds = sum(session.goal_holds for session in sessions.counting(context.store, goal.id))
    return LoopRow(
        loop._replace(counts=loop.counts._replace(holds=holds)),
        focused=goal.id == focused,
        stale_converged=_stale_since(context, row) is not None,
        goal=goal,
    )


def _unfocused(row: Json) -> Suggestion:
    goal = keyoku.goal(row)
    slug, used, limit = one_line(goal.slug, 64), goal.used_iterations, goal.max_iterations
    figures = {"usedIterations": used, "maxIterations": limit, "lastAssessedAt": goal.last_assessed_at}
    return Suggestion(
        f"nobody is driving the autonomous goal '{slug}' ({used or 0:g} of {limit or 0:g} iterations used)",
        {"goalId": goal.id, "slug": slug, **figures, "source": str(keyoku.goals_path())},
        create={"goal": slug if slug == goal.slug else goal.id},
    )


def _drifted(row: Json, age_s: float) -> Suggestion:
    times = {name: one_line(string(row[name]), 30) or None for name in ("convergedAt", "lastAssessedAt") if name in row}
    evidence = times | {"source": str(keyoku.goals_path())}
    return drift.suggestion(row["id"], string(row.get("slug")), age_s=age_s, tool="goal_assess", evidence=evidence)


def _ripe(suggestion: Json) -> Suggestion:
    name = one_line(string(suggestion.get("name")) or suggestion["key"], 200)
    evidence = {
        "key": one_line(suggestion["key"], 200),
        "count": number(suggestion.get("count")),
        "source": str(paths.keyoku_home() / "ripe.json"),
    }
    return Suggestion(f"keyoku has seen steps repeat, and can save them as a workflow: {name}", evidence)
