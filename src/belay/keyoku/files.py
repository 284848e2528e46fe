"""keyoku's focus, goals and observations, as its files have them."""

import os
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from belay.base import jsonish, paths
from belay.base.errors import BelayError
from belay.base.jsonish import Json, items, number, string, table
from belay.model.goal import Goal

_TAIL_BYTES = 64 * 1024
_RIPE_S = 10 * 60


class UnreadableGoals(BelayError):
    def __init__(self) -> None:
        super().__init__(f"cannot read {goals_path()}. Repair it, or remove focus.json beside it.")


class Focus(NamedTuple):
    goal_id: str
    slug: str
    cwd: str
    session_id: str

    def covers(self, session_id: str | None, cwd: str) -> bool:
        """A pin decides alone. Otherwise the session must be inside the focus's folder, not merely above it."""
        if self.session_id:
            return self.session_id == session_id
        return not self.cwd or Path(cwd).is_relative_to(os.path.realpath(self.cwd))


class Observation(NamedTuple):
    at: float
    unmet: list[str]


def goals_path() -> Path:
    return paths.keyoku_home() / "goals.json"


def is_paused() -> bool:
    return os.path.exists(paths.keyoku_home() / "paused")


def focus() -> Focus | None:
    fields = table(jsonish.read(paths.keyoku_home() / "focus.json"))
    found = Focus(*(string(fields.get(key)) for key in ("goalId", "goalSlug", "cwd", "sessionId")))
    return found if found.goal_id else None


def goal_rows() -> list[Json]:
    """Return the raw rows, for callers that look at thousands and keep a few."""
    rows = jsonish.read(goals_path())
    if not isinstance(rows, list):
        if os.path.exists(goals_path()):
            raise UnreadableGoals
        return []
    return [row for row in rows if isinstance(row, dict) and isinstance(row.get("id"), str)]


def find_goal(name: str) -> Goal | None:
    return next((goal(row) for row in goal_rows() if name in (row["id"], row.get("slug"))), None)


def goal(row: Json) -> Goal:
    return Goal(
        id=row["id"],
        slug=string(row.get("slug")) or row["id"],
        objective=string(row.get("objective")),
        status=string(row.get("status")) or "unknown",
        autonomy=string(row.get("autonomy")),
        used_iterations=number(row.get("usedIterations")),
        max_iterations=number(row.get("maxIterations")),
        last_assessed_at=string(row.get("lastAssessedAt")) or None,
        converged_at=string(row.get("convergedAt")) or None,
        cwd=string(row.get("cwd")),
        constraints=tuple(map(string, items(row.get("constraints")))),
        criteria={string(c.get("id")): string(c.get("description")) for c in map(table, items(row.get("criteria")))},
    )


def stale_since(row: Json, days: float, *, now: float) -> float | None:
    """Return when a converged goal was last assessed, if that is more than *days* ago."""
    at = epoch(row.get("lastAssessedAt") or row.get("convergedAt")) if row.get("status") == "converged" else None
    return at if at and now - at > days * 86400 else None


def last_observation(goal_id: str) -> Observation | None:
    """Read only the end of the file, and skip a torn line."""
    try:
        with open(paths.keyoku_home() / "observations" / os.path.basename(f"{goal_id}.jsonl"), "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            lines = file.read().splitlines()
    except (OSError, ValueError):
        return None
    for line in reversed(lines):
        row = table(jsonish.parse(line))
        if isinstance(row.get("unmet"), list) and (at := epoch(row.get("at"))):
            return Observation(at, [string(criterion) for criterion in row["unmet"]])
    return None


def ripe_suggestions(*, now: float) -> list[Json]:
    """Return the workflow suggestions that keyoku itself would still show."""
    ripe = table(jsonish.read(paths.keyoku_home() / "ripe.json"))
    if now - (epoch(ripe.get("at")) or 0) > _RIPE_S:
        return []
    shown = {"", *map(string, items(jsonish.read(paths.keyoku_home() / "surfaced.json")))}
    return [entry for entry in map(table, items(ripe.get("suggestions"))) if string(entry.get("key")) not in shown]


def epoch(stamp: object) -> float | None:
    try:
        return datetime.fromisoformat(string(stamp)).timestamp()
    except (ValueError, OverflowError):
        return None
