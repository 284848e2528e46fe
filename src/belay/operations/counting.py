"""Count subagents and searches, and admit new ones."""

import re

from belay.base.config import Config
from belay.caps import transcript
from belay.caps.decide import SEARCH_TOOL, Ruling, decide_cap
from belay.caps.tally import CapEvent, Tally, after
from belay.store import cap_events, log
from belay.store.connection import Store

_AGENT_ID = r"a[0-9a-f]{16}"


def admit(
    store: Store, config: Config, session_id: str, tool: str, call_id: str, *, enforce: bool, now: float
) -> Ruling:
    """Check the cap and take a slot in one step. Asking again about an admitted call takes no second one."""
    with store.transaction():
        if cap_events.seen(store, session_id, call_id):
            return Ruling("allow", "already counted.")
        if tool != SEARCH_TOOL:
            for event in _revivals(cap_events.tally(store, session_id), now):
                cap_events.append(store, session_id, event)
        ruling = decide_cap(tool, cap_events.tally(store, session_id).at(now), config, enforce=enforce)
        # A workflow's agents are counted as they start.
        if ruling.answer != "deny" and tool != "Workflow":
            cap_events.append(store, session_id, CapEvent("search" if tool == SEARCH_TOOL else "spawn", now, call_id))
        if ruling.answer == "warn" and tool == SEARCH_TOOL:
            cap_events.append(store, session_id, CapEvent("search-warning", now))
    log.record(store, "caps", ruling.answer, ruling.message, session_id=session_id, excerpt=tool, call_id=call_id)
    return ruling


def would_resume(store: Store, session_id: str, recipient: str, *, now: float) -> bool:
    """True if a message to *recipient* would start a subagent again, which takes a slot as a new one does."""
    tally = current(store, session_id, now=now)
    is_subagent = recipient in tally.stopped or re.fullmatch(_AGENT_ID, recipient) is not None
    return is_subagent and recipient not in tally.started


def started(store: Store, session_id: str, agent_id: str, *, now: float) -> None:
    cap_events.append(store, session_id, CapEvent("start", now, agent_id))


def stopped(store: Store, session_id: str, agent_id: str, path: str, *, now: float) -> None:
    cap_events.append(store, session_id, CapEvent("stop", now, agent_id, path, transcript.size(path)))


def current(store: Store, session_id: str, *, now: float) -> Tally:
    tally = cap_events.tally(store, session_id).at(now)
    for event in _revivals(tally, now):
        tally = after(tally, event)
    return tally


def _revivals(tally: Tally, now: float) -> list[CapEvent]:
    return [
        CapEvent("revive", now, agent)
        for agent, (at, path, offset) in tally.at(now).stopped.items()
        if transcript.has_turn_after(path, offset, at)
    ]
