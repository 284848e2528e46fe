"""Whether one more subagent or search fits."""

from typing import Literal, NamedTuple

from belay.base.config import Config
from belay.caps.tally import Tally

SPAWN_TOOLS = ("Agent", "Task", "Workflow")
SEARCH_TOOL = "WebSearch"
WARN_PAST = 0.8


class Ruling(NamedTuple):
    answer: Literal["allow", "warn", "would-deny", "deny"]
    message: str


def decide_cap(tool: str, tally: Tally, config: Config, *, enforce: bool) -> Ruling:
    if tool == SEARCH_TOOL:
        used, cap, noun = tally.searches, config.max_web_searches, "web searches"
        advice = "Work with what you have found."
    else:
        used, cap, noun = tally.live, config.max_parallel, "live subagents"
        advice = "Wait for one to finish, or do the work yourself."
    if cap is None:
        return Ruling("allow", f"{used + 1} {noun}, with no cap.")
    if used >= cap:
        full = f"this session is at its cap of {cap} {noun} ({used} of {cap})."
        if enforce:
            return Ruling("deny", f"{full} {advice}")
        return Ruling("would-deny", f"{full} The call goes through only because this run is headless.")
    if used + 1 > cap * WARN_PAST and not (tool == SEARCH_TOOL and tally.search_warned):
        return Ruling("warn", f"this makes {used + 1} of {cap} {noun}. Calls past the cap are denied.")
    return Ruling("allow", f"{used + 1} of {cap} {noun}.")
