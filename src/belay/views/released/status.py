"""`belay status --json` and belay_status."""

from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.model.budget import Budget
from belay.model.evidence import Ruling
from belay.model.loop import Loop
from belay.model.replies.stack import Stack
from belay.model.replies.status import Status
from belay.views import stops
from belay.views.released import parts

_LISTED = 50


def status(status: Status) -> Json:
    ruling, caps, config = status.ruling, status.caps, status.config
    return {
        "stack": stack(status.stack),
        "budget": _budget(status.budget),
        "goal": goal(ruling) if ruling else None,
        "loop": _loop(ruling) if ruling else None,
        "counters": _counters(status),
        "verdict": _verdict(status),
        "gate": {"on": status.gate_on, "waiting": status.requests_waiting},
        "caps": {
            "subagents": {"live": caps.subagents, "cap": config.max_parallel},
            "searches": {"used": caps.searches, "cap": config.max_web_searches},
            "apply": caps.apply,
        },
        "left_behind": list(status.left_behind),
        "proposals_open": status.proposals_open,
        "warnings": list(status.warnings),
    }


def stack(stack: Stack) -> Json:
    return {
        "tokenroom": {"present": stack.tokenroom_present, "installed": stack.tokenroom_installed},
        "keyoku": {
            "registered": stack.keyoku_registered,
            "version": stack.keyoku_version,
            "inRange": stack.keyoku_in_range,
        },
        "belay": {
            "stop": "Stop" in stack.hook_events,
            "preToolUse": "PreToolUse" in stack.hook_events,
            "sessionStart": "SessionStart" in stack.hook_events,
            "mcpRegistered": stack.server_registered,
        },
    }


def goal(ruling: Ruling) -> Json:
    loop, evidence = ruling.loop, ruling.evidence
    assessed_at = evidence.assessed_at
    unmet = [f"{one_line(result.id, 40)}: {one_line(result.description)}" for result in evidence.failing]
    results = [result._replace(description=one_line(result.description)) for result in evidence.results or ()]
    fields = {
        "id": loop.id,
        "slug": one_line(loop.slug, 64),
        "engine": loop.engine,
        "objective": loop.spec.objective,
        "status": loop.state,
        "autonomy": "autonomous",
        "usedIterations": loop.counts.holds,
        "maxIterations": loop.bounds.max_holds,
        "lastAssessedAt": parts.iso_time(assessed_at),
        "assessment_age_min": max(0, int((ruling.moment.now - assessed_at) / 60)) if assessed_at else None,
        "constraints": list(loop.spec.constraints),
        "unmet": None if evidence.results is None else unmet[:_LISTED],
        "checks": [parts.result(result) for result in results[:_LISTED]],
    }
    if kept := evidence.goal:
        fields |= {
            "objective": one_line(kept.objective, 300),
            "status": one_line(kept.status, 20),
            "autonomy": one_line(kept.autonomy, 20),
            "usedIterations": kept.used_iterations,
            "maxIterations": kept.max_iterations,
            "lastAssessedAt": kept.last_assessed_at,
            "constraints": [one_line(text, 200) for text in kept.constraints[:_LISTED]],
        }
    return fields


def _loop(ruling: Ruling) -> Json | None:
    loop = ruling.loop
    if loop.armed_by is None and loop.state != "paused":
        return None
    until = ruling.moment.now if loop.is_live else loop.changed_at
    return {
        "armed": loop.armed_by is not None and loop.is_live,
        "paused": loop.state == "paused",
        "armed_at": int(loop.armed_at) or None,
        "armed_by": loop.armed_by,
        "scope": loop.scope,
        "proposal_id": loop.proposal_id,
        "session_id": loop.session_id,
        "cwd": loop.cwd,
        "cause": loop.cause or None,
        "note": one_line(loop.note, 200) or None,
        "question": loop.note if loop.cause == "question" else None,
        "unattended": loop.options.unattended,
        "tests_protected": not (loop.options.allow_test_edits or ruling.evidence.goal),
        "passed_at_arming": loop.progress.passed_at_arming,
        "elapsed_s": None if ruling.evidence.goal else int(until - loop.counts.clock_from),
        "max_time_s": loop.bounds.max_time_s,
        "cost": round(loop.counts.spent, 2),
        "max_cost": loop.bounds.max_cost,
        "plan": _plan(loop),
        "metric": {"first": scores.first, "best": scores.best} if (scores := loop.progress.scores) else None,
    }


def _plan(loop: Loop) -> Json | None:
    plan, step = loop.spec.plan, loop.progress.step
    if plan is None:
        return None
    task = {"number": step.number, "title": step.task.title} if step else None
    return {"tasks": plan.size, "done": loop.progress.tasks_converged, "task": task}


def _counters(status: Status) -> Json:
    ruling = status.ruling
    limit = ruling.loop.bounds.max_holds if ruling else status.config.max_continuations
    is_counted_per_session = ruling is None or ruling.evidence.goal is not None
    if is_counted_per_session and not status.session_id:
        return {"continuations": None, "max": limit, "staleBlocked": None, "attribution": "no session is known"}
    return {
        "continuations": ruling.loop.counts.holds if ruling else 0,
        "max": limit,
        "staleBlocked": ruling is not None and ruling.evidence.nudged,
    }


def _verdict(status: Status) -> Json:
    ruling = status.ruling
    if ruling is None:
        return {"action": "allow", "kind": status.absence}
    fields = {"action": "block" if ruling.verdict.sends_back else "allow", "kind": ruling.verdict.kind}
    if reason := stops.for_agent(ruling, status.config):
        fields["reason"] = reason
    if not ruling.verdict.event and (note := stops.for_user(ruling)):  # an ending has not happened yet
        fields["note"] = note
    return fields


def _budget(budget: Budget) -> Json:
    return {
        "known": budget.left_pct is not None,
        "left_pct": budget.left_pct,
        "resets_at": budget.resets_at,
        "window": budget.window,
        "weekly_left_pct": budget.weekly_left_pct,
        "last_known_left": budget.last_known_left,
        "est_tokens_left": budget.est_tokens_left,
        "stale": budget.stale,
        "alt": {"label": budget.alt.label, "left_pct": budget.alt.left_pct} if budget.alt else None,
        "withheld": budget.withheld,
        "attribution": budget.attribution,
        "source": budget.source,
    }
