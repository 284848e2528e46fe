"""The signs that work which waited for quota can go on."""

from collections.abc import Iterator, Sequence
from functools import partial

from belay.base.config import Config
from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.budget.sources import read_budget
from belay.model.budget import Budget
from belay.model.loop import Loop
from belay.operations.proposals.signals import Signal
from belay.store.database import Store
from belay.tokenroom import resume


def find(
    store: Store, config: Config, session_id: str | None, paused: Sequence[Loop], *, now: float
) -> Iterator[Signal]:
    budget = read_budget(store, config, session_id, now=now)
    if plan := resume.ready_plan(now=now):
        identity = (one_line(plan.summary, 200), plan.created_at, plan.resume_at)
        yield Signal("resume-ready", identity, "", partial(_resume_ready, plan, budget))
    resets_at = budget.resets_at if budget.window == "5h" else None
    for loop in paused if budget.refilled else ():
        yield Signal("budget-reset", (loop.id, resets_at or ""), loop.cwd, partial(_budget_reset, loop, budget))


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
