"""Every loop on the machine, and the keyoku goals that could be one."""

import time
from contextlib import suppress

from belay.base.config import Config
from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.keyoku import files as keyoku
from belay.keyoku.files import Focus
from belay.loop.cover import keyoku_loop
from belay.loop.status import iso_time
from belay.model.loop import ENDINGS, LIVE, Loop
from belay.store import loops, requests, rounds, sessions
from belay.store.database import Store

PAGE = 50


def list_loops(store: Store, config: Config, *, offset: int = 0) -> Json:
    """Return one page: the live loops, then keyoku's goals, then the rest, newest first."""
    now, end, focus = time.time(), offset + PAGE, keyoku.focus()
    live = loops.in_state(store, LIVE, limit=end)
    over = loops.in_state(store, ("parked", *ENDINGS, "disarmed"), limit=end)
    goals = _goals(store, config, focus, now)
    entries: list[Loop | Json] = [*live, *goals, *over]
    rows = [
        _embedded_row(store, entry, config, now)
        if isinstance(entry, Loop)
        else _goal_row(store, entry, focus, config, now)
        for entry in entries[offset:end]
    ]
    total = loops.count(store) + len(goals)
    return {"loops": rows, "total": total} | ({"next_offset": end} if total > end else {})


def _goals(store: Store, config: Config, focus: Focus | None, now: float) -> list[Json]:
    armed = {loop.id for loop in loops.in_state(store, LIVE, limit=1000, engine="keyoku")}
    focused = focus.goal_id if focus else None
    rows = []
    with suppress(keyoku.UnreadableGoals):  # status and the Stop hook report that
        rows = [
            row
            for row in keyoku.goal_rows()
            if row["id"] in armed
            or row["id"] == focused
            or (row.get("status"), row.get("autonomy")) == ("active", "autonomous")
            or keyoku.stale_since(row, config.stale_converged_days, now=now)
        ]
    return sorted(rows, key=lambda row: (row["id"] != focused, row["id"] not in armed, row.get("status") != "active"))


def _row(loop: Loop) -> Json:
    return {
        "goalId": loop.id,
        "slug": one_line(loop.slug, 64),
        "engine": loop.engine,
        "armed": loop.armed_by is not None and loop.state in LIVE,
        "paused": loop.state == "paused",
        "cwd": loop.cwd,
    } | ({"armed_by": loop.armed_by} if loop.armed_by else {})


def _embedded_row(store: Store, loop: Loop, config: Config, now: float) -> Json:
    last = rounds.latest(store, loop.id, limit=1)
    converged = loop.state == "converged"
    return _row(loop) | {
        "status": loop.state,
        "autonomy": "autonomous",
        "focused": loop.state in LIVE,
        "continuations": loop.holds,
        "usedIterations": loop.holds,
        "maxIterations": loop.max_holds,
        "lastAssessedAt": iso_time(last[0].at) if last else None,
        "convergedAt": iso_time(loop.changed_at) if converged else None,
        "stale_converged": converged and bool(last) and now - last[0].at > config.stale_converged_days * 86400,
        "scope": loop.scope,
        "session_id": loop.session_id,
        "checks": len(loop.checks),
        "passing": sum(result.passed for round_ in last for result in round_.results),
        "waiting": len(requests.waiting(store, loop.id)),
    }


def _goal_row(store: Store, row: Json, focus: Focus | None, config: Config, now: float) -> Json:
    goal = keyoku.goal(row)
    return _row(keyoku_loop(store, goal.id, goal.slug)) | {
        "status": one_line(goal.status, 20),
        "autonomy": one_line(goal.autonomy, 20),
        "focused": focus is not None and focus.goal_id == goal.id,
        "continuations": sum(session.goal_holds for session in sessions.counting(store, goal.id)),
        "usedIterations": goal.used_iterations,
        "maxIterations": goal.max_iterations,
        "lastAssessedAt": goal.last_assessed_at,
        "convergedAt": goal.converged_at,
        "stale_converged": keyoku.stale_since(row, config.stale_converged_days, now=now) is not None,
    }
