"""Work that an agent deferred with tokenroom's plan_resume."""

from typing import NamedTuple

from belay.base import jsonish, paths
from belay.base.jsonish import number, table

_EXPIRES_S = 24 * 3600


class Plan(NamedTuple):
    summary: str
    created_at: float
    resume_at: float
    est_tokens: float | None
    source: str


def ready_plan(*, now: float) -> Plan | None:
    path = paths.tokenroom_dir() / "resume.json"
    fields = table(jsonish.read(path))
    summary, created_at, resume_at = (
        fields.get("summary"),
        number(fields.get("created_at")),
        number(fields.get("resume_at")),
    )
    if not isinstance(summary, str) or created_at is None or resume_at is None:
        return None
    if not resume_at <= now <= max(created_at, resume_at) + _EXPIRES_S:
        return None
    return Plan(summary, created_at, resume_at, number(fields.get("est_tokens")), str(path))
