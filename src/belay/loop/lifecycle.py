"""What happens to loops as sessions start, end and hear from the user."""

import re
from collections.abc import Iterable

from belay.model.loop import LIVE, Loop
from belay.store import hosts, loops, sessions
from belay.store.database import Store

_LEFT_BEHIND_S = 7 * 86400
_PROMPT_START = 200
_SCHEDULED = 100


def enter(store: Store, session_id: str, *, cwd: str, host_pid: int | None, now: float) -> Loop | None:
    """Record that a host process is in this session. Return its parked loop, which is live again."""
    with store.transaction():
        if sessions.is_gone(store, session_id):
            from belay.caps import counting

            counting.forget_subagents(store, session_id, now=now)
            hosts.leave(store, session_id, None)
        if host_pid:
            hosts.enter(store, session_id, host_pid, now=now)
        sessions.update(store, session_id, cwd=cwd, ended=False)
        store.touched |= {session_id, None}  # repairs a marker that was lost or left over
        parked = loops.of_session(store, session_id, ["parked"])
        if not parked or loops.of_session(store, session_id):
            return None
        return loops.save(store, parked._replace(state="paused" if parked.cause else "active", changed_at=now))


def leave(store: Store, session_id: str, *, host_pid: int | None, now: float) -> None:
    """Park the session's loop, unless another process is still at work in the session."""
    with store.transaction():
        hosts.leave(store, session_id, host_pid)
        if any(hosts.running(store, session_id)):
            return
        sessions.update(store, session_id, ended=True, draft={})
        if loop := loops.of_session(store, session_id):
            loops.save(store, loop._replace(state="parked", changed_at=now))  # a pause keeps its cause and note


def park_crashed(store: Store, cwd: str, *, now: float) -> None:
    """Park this project's loops whose session ended with no word."""
    for loop in loops.in_project(store, cwd, LIVE):
        if loop.session_id and sessions.is_gone(store, loop.session_id):
            with store.transaction():
                if sessions.is_gone(store, loop.session_id):  # it may have been resumed just now
                    leave(store, loop.session_id, host_pid=None, now=now)


def left_behind(store: Store, cwd: str, *, now: float) -> list[Loop]:
    parked = loops.in_project(store, cwd, ["parked"], limit=3)
    return [loop for loop in parked if now - loop.changed_at < _LEFT_BEHIND_S]


def note_scheduled(store: Store, session_id: str, prompts: Iterable[str], *, complete: bool) -> None:
    """Remember prompts that may arrive with nobody typing them. Only a stop has the *complete* list."""
    known = list(sessions.get(store, session_id).scheduled)
    starts = [*([] if complete else known), *map(_start, prompts)][-_SCHEDULED:]
    if starts != known:
        sessions.update(store, session_id, scheduled=starts)


def prompt_arrived(store: Store, session_id: str, prompt: str) -> None:
    """Once the user types, an ended loop's gate goes off, and a loop that Claude never armed is dropped."""
    session = sessions.get(store, session_id)
    is_notification = re.match(r"\s*<[a-z]+(-[a-z]+)+[ >]", prompt)
    # A scheduled <<placeholder>> arrives as it is, or as the Markdown page that Claude Code has for it.
    is_expansion = prompt.startswith("# ") and any(start.startswith("<<") for start in session.scheduled)
    if (session.gated_by or session.draft) and not (
        is_notification or is_expansion or _start(prompt) in session.scheduled
    ):
        sessions.update(store, session_id, gated_by=None, draft={})


def _start(prompt: str) -> str:
    """The host cuts long prompts short when it lists them."""
    return prompt.strip()[:_PROMPT_START]
