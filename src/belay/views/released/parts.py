"""Pieces that several replies share."""

import time

from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.model.loop import Loop
from belay.model.records import Request
from belay.model.result import Result
from belay.model.tally import Tally


def named(loop: Loop) -> Json:
    return {"goalId": loop.id, "slug": one_line(loop.slug, 64)}


def result(result: Result, *, output: bool = False) -> Json:
    fields = {
        "id": result.id,
        "description": result.description,
        "passed": result.passed,
        "outcome": result.outcome,
        "detail": result.detail,
        "duration_s": round(result.duration_s, 3),
        "tests": _tally(result.tally) if result.tally else None,
        "flaky": list(result.flaky),
    }
    if output and not result.passed:
        fields |= {"output": result.excerpt, "log": result.log}
    return fields


def _tally(tally: Tally) -> Json:
    return {"passed": tally.passed, "failed": tally.failed, "skipped": tally.skipped, "excused": len(tally.excused)}


def request(request: Request) -> Json:
    return {
        "id": request.id,
        "at": request.at,
        "loop_id": request.loop_id,
        "cwd": request.cwd,
        "action": request.action,
        "reason": request.reason,
        "state": request.state,
    }


def iso_time(at: float | None) -> str | None:
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(at)) if at else None


def page(total: int, next_offset: int | None) -> Json:
    return {"total": total} if next_offset is None else {"total": total, "next_offset": next_offset}
