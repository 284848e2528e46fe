"""Where a session's loop stands, from the last results. Nothing is run."""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from belay.base.config import Config
from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.budget.sources import read_budget
from belay.caps import counting
from belay.keyoku import files as keyoku
from belay.loop import lifecycle, lookup
from belay.loop.cover import find_cover
from belay.loop.decide import Verdict, decide_stop
from belay.loop.evidence import Evidence, Moment, from_keyoku
from belay.model.loop import LIVE, Caller, Loop
from belay.model.result import Result
from belay.operations.install.wiring import stack
from belay.operations.proposals import scan
from belay.store import requests, rounds, sessions
from belay.store.database import Store


def status(store: Store, config: Config, caller: Caller, name: str | None = None, *, shown: Loop | None = None) -> Json:
    """Describe the loop that is named or *shown*, or else the caller's, with the verdict that a stop would get."""
    shown = lookup.by_name(store, name) if name else shown
    now = time.time()
    with suppress(sqlite3.Error):  # a store that cannot be written can still be shown
        lifecycle.park_crashed(store, caller.cwd, now=now)
    loop = shown or lookup.latest(store, config, caller)
    if not caller.session_id:
        focus = keyoku.focus()
        pinned = loop.session_id if loop else focus.session_id if focus else None
        caller = caller._replace(session_id=pinned or None)
    cover = find_cover(store, config, caller)
    if cover.loop and (loop is None or loop.id == cover.loop.id):
        loop = cover.loop
    budget = read_budget(store, config, caller.session_id, now=now)
    _, stale_spent = sessions.get(store, caller.session_id or "").counts_for(loop.id if loop else "")
    evidence = _evidence(store, loop) if loop and loop.checks else from_keyoku(cover.goal, stale_spent=stale_spent)
    verdict = decide_stop(loop, evidence, Moment(now, budget), config) if loop else Verdict(cover.absence)
    gate_on = config.gate_enabled and cover.gate is not None
    return {
        "stack": stack(Path(caller.cwd)),
        "budget": budget.as_json(),
        "goal": loop and goal_json(loop, evidence, now=now),
        "loop": loop and _loop_json(loop, now),
        "counters": _counters(loop, caller, config, stale_spent),
        "verdict": _verdict_json(verdict),
        "gate": {"on": gate_on, "waiting": len(requests.waiting(store, loop.id)) if loop else 0},
        "caps": _caps(store, config, caller.session_id, now)
        | {"apply": config.caps_scope == "always" or cover.gate is not None},
        "left_behind": [] if loop and loop.state in LIVE else _parked(store, caller, loop),
        "proposals_open": scan.count_open(store, config, caller, now=now),
        "warnings": config_warnings(config),
    }


def config_warnings(config: Config) -> list[str]:
    if not (config.ask_patterns or config.allow_overrides):
        return list(config.warnings)
    from belay.gate.judge import pattern_warnings

    return [*config.warnings, *pattern_warnings(config)]


def result_json(result: Result, *, output: bool = False) -> Json:
    fields = {name: getattr(result, name) for name in ("id", "description", "passed", "outcome", "detail")}
    fields["duration_s"] = round(result.duration_s, 3)
    return fields | ({"output": result.excerpt, "log": result.log} if output and not result.passed else {})


def goal_json(loop: Loop, evidence: Evidence, *, now: float) -> Json:
    goal, at = evidence.goal, evidence.assessed_at
    unmet = [f"{one_line(result.id, 40)}: {one_line(result.description)}" for result in evidence.failing]
    unknown = loop.engine == "keyoku" and goal is None
    return {
        "id": loop.id,
        "slug": one_line(loop.slug, 64),
        "engine": loop.engine,
        "objective": one_line(loop.objective, 300) if goal else loop.objective,
        "status": one_line(goal.status, 20) if goal else "unknown" if unknown else loop.state,
        "autonomy": one_line(goal.autonomy, 20) if goal else "autonomous",
        "usedIterations": goal.used_iterations if goal else loop.holds,
        "maxIterations": goal.max_iterations if goal else loop.max_holds,
        "lastAssessedAt": goal.last_assessed_at if goal else at and iso_time(at),
        "assessment_age_min": at and max(0, int((now - at) / 60)),
        "constraints": [one_line(text, 200) for text in loop.constraints[:50]] if goal else list(loop.constraints),
        "unmet": None if evidence.results is None else unmet[:50],
        "checks": [
            result_json(result._replace(description=one_line(result.description)))
            for result in (evidence.results or ())[:50]
        ],
    }


def iso_time(at: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(at))


def _evidence(store: Store, loop: Loop) -> Evidence:
    """What the next stop would find if nothing changed before it."""
    last = rounds.latest(store, loop.id, limit=1)
    if not last:
        return Evidence()
    evidence = Evidence(last[0].results, loop.streak + 1, assessed_at=last[0].at)
    if evidence.failing or loop.state != "active":
        return evidence
    from belay.loop.measure import weakened

    return evidence._replace(weakened=weakened(loop))


def _loop_json(loop: Loop, now: float) -> Json | None:
    if loop.armed_by is None and loop.state != "paused":
        return None
    return {
        "armed": loop.armed_by is not None and loop.state in LIVE,
        "paused": loop.state == "paused",
        "armed_at": int(loop.armed_at) or None,
        "armed_by": loop.armed_by,
        "scope": loop.scope,
        "proposal_id": loop.proposal_id,
        "session_id": loop.session_id,
        "cwd": loop.cwd,
        "cause": loop.cause or None,
        "note": one_line(loop.note, 200) or None,
        "unattended": loop.unattended,
        "tests_protected": loop.protected,
        "passed_at_arming": loop.passed_at_arming,
        "elapsed_s": int((now if loop.state in LIVE else loop.changed_at) - loop.clock_from) if loop.checks else None,
        "max_time_s": loop.max_time_s,
        "cost": round(loop.spent, 2),
        "max_cost": loop.max_cost,
    }


def _counters(loop: Loop | None, caller: Caller, config: Config, stale_spent: bool) -> Json:
    limit = loop.max_holds if loop else config.max_continuations
    if not (caller.session_id or (loop and loop.checks)):
        return {"continuations": None, "max": limit, "staleBlocked": None, "attribution": "no session is known"}
    return {"continuations": loop.holds if loop else 0, "max": limit, "staleBlocked": stale_spent}


def _verdict_json(verdict: Verdict) -> Json:
    texts = {"reason": verdict.reason, "note": "" if verdict.state else verdict.note}  # that ending has not happened
    return {"action": "block" if verdict.hold else "allow", "kind": verdict.kind} | {
        k: v for k, v in texts.items() if v
    }


def _caps(store: Store, config: Config, session_id: str | None, now: float) -> Json:
    tally = counting.current(store, session_id, now=now) if session_id else None
    return {
        "subagents": {"live": tally.live if tally else None, "cap": config.max_parallel},
        "searches": {"used": tally.searches if tally else None, "cap": config.max_web_searches},
    }


def _parked(store: Store, caller: Caller, shown: Loop | None) -> list[str]:
    parked = lifecycle.left_behind(store, caller.cwd, now=time.time())
    return [loop.slug for loop in parked if not shown or loop.id != shown.id]
