"""What happens to loops as sessions start, end and hear from the user."""

import re

from belay import processes
from belay.loop.model import LIVE, Loop
from belay.store import loops, sessions
from belay.store.database import Store

_LEFT_BEHIND_S = 7 * 86400
_PROMPT_START = 200


def enter(store: Store, session_id: str, *, cwd: str, host_pid: int | None, now: float) -> Loop | None:
    """Record which host process a session is in. Return its parked loop, which is live again."""
    with store.transaction():
        if sessions.get(store, session_id).host_pid not in (None, host_pid):
            from belay.caps import counting

            counting.forget_subagents(store, session_id, now=now)
        birth = processes.birth(host_pid) if host_pid else None
        sessions.update(store, session_id, cwd=cwd, host_pid=host_pid, host_birth=birth, entered_at=now, ended=False)
        store.touched |= {session_id, None}  # repairs a marker that was lost or left over
        parked = loops.of_session(store, session_id, ["parked"])
        if not parked or loops.of_session(store, session_id):
            return None
        return loops.save(store, parked._replace(state="paused" if parked.cause else "active", changed_at=now))


def leave(store: Store, session_id: str, *, now: float) -> None:
    with store.transaction():
        sessions.update(store, session_id, ended=True)
        if loop := loops.of_session(store, session_id):
            loops.save(store, loop._replace(state="parked", changed_at=now))  # a pause keeps its cause and note


def left_behind(store: Store, cwd: str, *, now: float) -> list[Loop]:
    """Return this project's recently parked loops, first parking those whose session crashed."""
    for loop in loops.in_project(store, cwd, LIVE):
        if loop.session_id and sessions.is_gone(sessions.get(store, loop.session_id)):
            leave(store, loop.session_id, now=now)
    return [loop for loop in loops.in_project(store, cwd, ["parked"]) if now - loop.changed_at < _LEFT_BEHIND_S]


def note_scheduled(store: Store, session_id: str, prompts: list[str]) -> None:
    """Remember the prompts that may arrive with nobody typing them. The host cuts long ones short."""
    starts = [_start(prompt) for prompt in prompts]
    if starts != list(sessions.get(store, session_id).scheduled):
        sessions.update(store, session_id, scheduled=starts)


def prompt_arrived(store: Store, session_id: str, prompt: str) -> None:
    """An ended loop's gate goes off once the user types."""
    session = sessions.get(store, session_id)
    # Claude Code wraps its own wake-ups in a tag, and expands a <<placeholder>> that was scheduled into other text.
    woken = re.match(r"\s*<[a-z]+(-[a-z]+)+[ >]", prompt) or any(start.startswith("<<") for start in session.scheduled)
    if session.gated_by and not woken and _start(prompt) not in session.scheduled:
        sessions.update(store, session_id, gated_by=None)


def _start(prompt: str) -> str:
    return prompt.strip()[:_PROMPT_START]
