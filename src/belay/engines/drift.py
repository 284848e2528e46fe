"""The proposal to check again what converged long ago, which every engine makes."""

from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.model.replies.lists import Suggestion, ToolCall

DAY_S = 86400


def suggestion(goal_id: str, slug: str, *, age_s: float, tool: str, evidence: Json) -> Suggestion:
    slug = one_line(slug or goal_id, 64)
    days = int(age_s / DAY_S)
    return Suggestion(
        f"'{slug}' converged, but has not been checked for {days} days and may have drifted",
        {"goalId": goal_id, "slug": slug, "age_days": days} | evidence,
        action=ToolCall(tool, {"goal": slug}),
    )
