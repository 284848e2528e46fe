"""The words for each kind of verdict. One that has none is silent."""

from collections.abc import Callable

from belay.base.config import Config
from belay.model.evidence import Ruling
from belay.model.verdict import Kind
from belay.views import briefs, doubts, holds, metrics, notices, plans, reviews, waits

_FOR_USER: dict[Kind, Callable[[Ruling], str]] = {
    "block": notices.held,
    "weakened": doubts.held,
    "review-due": reviews.held,
    "review-rejected": reviews.held,
    "converged": notices.converged,
    "needs-review": doubts.needs_review,
    "stalled": notices.stalled,
    "continuations-exhausted": notices.exhausted,
    "time-exhausted": notices.exhausted,
    "cost-exhausted": notices.exhausted,
    "budget-floor": notices.budget_floor,
    "budget-wait": waits.began,
    "background-wait": waits.began,
    "plan-mode": waits.in_plan_mode,
    "loop-paused": notices.paused,
    "iterations-exhausted": notices.out_of_iterations,
    "goals-unreadable": notices.goals_unreadable,
    "next-task": plans.next_task,
    "task-stuck": plans.stuck,
    "plan-ended": plans.ended,
    "not-rolled-back": plans.not_rolled_back,
    "restore-best": metrics.asked_for_best,
    "stale-block": notices.asked_to_assess,
    "unmet-unknown": notices.asked_to_assess,
    "stale-spent": notices.never_assessed,
    "unmet-unknown-spent": notices.never_assessed,
}


def for_user(ruling: Ruling) -> str:
    """A loop that had ended before this stop has nothing new to say."""
    words = metrics.words_for(ruling) or _FOR_USER.get(ruling.verdict.kind)
    is_news = ruling.loop.is_live or ruling.verdict.event is not None
    return "\n".join([*plans.side_effects(ruling), words(ruling)]) if words and is_news else ""


def for_agent(ruling: Ruling, config: Config) -> str:
    """Return the hold, or nothing if the agent may stop."""
    match ruling.verdict.kind:
        case "block" if ruling.loop.spec.metric:
            return metrics.hold(ruling, config)
        case "restore-best":
            return metrics.restore_best(ruling)
        case "next-task":
            return briefs.next_task(ruling)
        case "block":
            return holds.failing(ruling, config)
        case "weakened":
            return doubts.hold(ruling)
        case "review-due" | "review-rejected":
            return reviews.hold(ruling)
        case "stale-block" | "unmet-unknown":
            return holds.assess_first(ruling)
        case _:
            return ""
