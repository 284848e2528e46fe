"""The signs that work which waited for quota can go on."""

from collections.abc import Iterator, Sequence
from functools import partial

from belay.base.config import Config
from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.engines.protocol import Signal
from belay.model.budget import Budget
from belay.model.loop import Loop
from belay.model.replies.lists import Suggestion, ToolCall
from belay.operations.budget import read_budget
from belay.store.connection import Store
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


def _resume_ready(plan: resume.Plan, budget: Budget) -> Suggestion:
    summary = one_line(plan.summary, 200)
    placeholder = {"description": "PLACEHOLDER: replace this with a probe and an assertion that prove the work"}
    return Suggestion(
        f"deferred work is ready to resume: {summary}",
        {"summary": summary, "est_tokens": plan.est_tokens, "resume_at": plan.resume_at, "source": plan.source},
        create={"objective": f"finish deferred work: {summary}", "criteria": [placeholder]},
        needs_probes=True,
        budget_reset=_budget_evidence(budget) if budget.refilled else None,
    )


def _budget_reset(loop: Loop, budget: Budget) -> Suggestion:
    slug = one_line(loop.slug, 64)
    return Suggestion(
        f"the loop '{slug}' is paused, and the quota is back ({budget.summary() or 'it has just reset'})",
        _budget_evidence(budget) | {"paused_goal": loop.id},
        action=ToolCall("belay_loop_resume", {"goal": loop.id}),
    )
