"""The lists of loops, proposals and decisions."""

from collections.abc import Sequence

from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.model.goal import Goal
from belay.model.records import Decision
from belay.model.replies.lists import Dismissed, LoopRow, Loops, Proposal, Proposals
from belay.views.released import parts


def loops(reply: Loops) -> Json:
    return {"loops": [_row(row) for row in reply.rows], **parts.page(reply.total, reply.next_offset)}


def proposals(reply: Proposals | Dismissed) -> Json:
    if isinstance(reply, Dismissed):
        return {"ok": True, "id": reply.id}
    return {"proposals": [_proposal(each) for each in reply.page], **parts.page(reply.total, reply.next_offset)}


def decisions(reply: Sequence[Decision]) -> Json:
    return {"entries": [_decision(decision) for decision in reply]}


def _row(row: LoopRow) -> Json:
    loop = row.loop
    fields = {
        **parts.named(loop),
        "engine": loop.engine,
        "armed": loop.armed_by is not None and loop.is_live,
        "paused": loop.state == "paused",
        "cwd": loop.cwd,
        "focused": row.focused,
        "continuations": loop.counts.holds,
        "stale_converged": row.stale_converged,
    }
    if loop.armed_by:
        fields["armed_by"] = loop.armed_by
    return fields | (_kept_elsewhere(row.goal) if row.goal else _kept_here(row))


def _kept_here(row: LoopRow) -> Json:
    loop, last = row.loop, row.last_round
    return {
        "status": loop.state,
        "autonomy": "autonomous",
        "usedIterations": loop.counts.holds,
        "maxIterations": loop.bounds.max_holds,
        "lastAssessedAt": parts.iso_time(last.at) if last else None,
        "convergedAt": parts.iso_time(loop.changed_at) if loop.state == "converged" else None,
        "scope": loop.scope,
        "session_id": loop.session_id,
        "checks": len(loop.checks),
        "passing": sum(result.passed for result in last.results) if last else 0,
        "waiting": row.requests_waiting,
    }


def _kept_elsewhere(goal: Goal) -> Json:
    return {
        "status": one_line(goal.status, 20),
        "autonomy": one_line(goal.autonomy, 20),
        "usedIterations": goal.used_iterations,
        "maxIterations": goal.max_iterations,
        "lastAssessedAt": goal.last_assessed_at,
        "convergedAt": goal.converged_at,
    }


def _proposal(proposal: Proposal) -> Json:
    suggestion, mark = proposal.suggestion, proposal.mark
    fields = {
        "id": proposal.id,
        "kind": proposal.kind,
        "summary": suggestion.summary,
        "evidence": suggestion.evidence,
        "suggested_create": suggestion.create,
        "created_at": int(mark.created_at),
        "status": mark.status,
        "surfaced_count": mark.surfaced_count,
    }
    if suggestion.action:
        fields["suggested_action"] = {"tool": suggestion.action.tool, "arguments": suggestion.action.arguments}
    if suggestion.needs_probes:
        fields["needs_probes"] = True
    if suggestion.budget_reset:
        fields["amplifier"] = {"kind": "budget-reset", "evidence": suggestion.budget_reset}
    return fields


def _decision(decision: Decision) -> Json:
    return {
        "at": decision.at,
        "session_id": decision.session_id,
        "policy": decision.policy,
        "answer": decision.answer,
        "reason": decision.reason,
        "excerpt": decision.excerpt,
        "loop_id": decision.loop_id,
    }
