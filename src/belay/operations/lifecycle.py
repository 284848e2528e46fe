"""What happens to loops as sessions start, end and hear from the user."""

import re
import time
from collections.abc import Iterable

from belay.engines.context import Context
from belay.model.loop import Loop
from belay.model.records import Happening
from belay.model.states import LIVE
from belay.store import cap_events, hosts, journal, loops, sessions, tickets, transitions
from belay.store.connection import Store
from belay.store.sessions import Session

_LEFT_BEHIND_S = 7 * 86400
_PROMPT_START = 200
_SCHEDULED = 100


def enter(store: Store, session_id: str, *, cwd: str, host_pid: int | None, now: float) -> Loop | None:
    """Record that a host process is in this session. Return its parked loop, which is live again."""
    with store.transaction():
        if sessions.is_gone(store, session_id):
            cap_events.forget_subagents(store, session_id, now=now)
            hosts.leave(store, session_id, None)
        if host_pid:
            hosts.enter(store, session_id, host_pid, now=now)
        sessions.update(store, session_id, cwd=cwd, ended=False)
        store.touched |= {session_id, None}  # repairs a marker that was lost or left over
        parked = loops.of_session(store, session_id, ["parked"])
        if not parked or loops.of_session(store, session_id):
            return None
        return transitions.apply(store, parked, "return", "belay")


def leave(store: Store, session_id: str, *, host_pid: int | None, now: float) -> None:
    """Park the session's loop, unless another process is still at work in the session."""
    with store.transaction():
        hosts.leave(store, session_id, host_pid)
        if any(hosts.running(store, session_id)):
            return
        sessions.update(store, session_id, ended=True, draft={}, hooks_kept=False)
        tickets.cancel(session_id)
        if loop := loops.of_session(store, session_id):
            transitions.apply(store, loop, "park", "belay")


def park_crashed(store: Store, cwd: str, *, now: float) -> None:
    """Park this project's loops whose session ended with no word."""
    for loop in loops.in_project(store, cwd, LIVE):
        if loop.session_id and sessions.is_gone(store, loop.session_id):
            with store.transaction():
                if sessions.is_gone(store, loop.session_id):  # it may have been resumed just now
                    leave(store, loop.session_id, host_pid=None, now=now)


def as_it_stands(store: Store, loop: Loop) -> Loop:
    """Return *loop* as parked if its session ended with no word. Nothing is stored."""
    if loop.is_live and loop.session_id and sessions.is_gone(store, loop.session_id):
        return loop.after("park", "belay", now=time.time()) or loop
    return loop


def left_behind(store: Store, cwd: str, *, now: float) -> list[Loop]:
    """Return the loops that sessions in this project have lately left unfinished."""
    found = [as_it_stands(store, loop) for loop in loops.in_project(store, cwd, (*LIVE, "parked"))]
    return [loop for loop in found if loop.state == "parked" and now - loop.changed_at < _LEFT_BEHIND_S][:3]


def note_compaction(store: Store, loop: Loop, *, now: float) -> None:
    journal.add(store, loop.id, Happening(now, "compacted", note="Claude's context was compacted"))


def note_scheduled(store: Store, session_id: str, prompts: Iterable[str], *, complete: bool) -> None:
    """Remember prompts that may arrive with nobody typing them. Only a stop has the *complete* list."""
    known = list(sessions.get(store, session_id).scheduled)
    starts = [*([] if complete else known), *map(_start, prompts)][-_SCHEDULED:]
    if starts != known:
        sessions.update(store, session_id, scheduled=tuple(starts))


def is_typed(prompt: str, session: Session) -> bool:
    """False for a wake-up, a finished task, a scheduled prompt and the host's own continue after a usage limit."""
    is_the_hosts = re.match(r"\s*<[a-z]+(-[a-z]+)+[ >]|Your [\w. ]*usage limit has reset\.", prompt)
    # A scheduled <<placeholder>> arrives as it is, or as the Markdown page that Claude Code has for it.
    is_expansion = prompt.startswith("# ") and any(start.startswith("<<") for start in session.scheduled)
    return not (is_the_hosts or is_expansion or _start(prompt) in session.scheduled)


def user_typed(store: Store, session: Session) -> None:
    """Turn an ended loop's gate off, and drop a loop that Claude never armed."""
    if session.gated_by or session.draft or session.follows:
        sessions.update(store, session.id, gated_by=None, draft={}, typed_at=time.time())


def take_answer(context: Context, loop: Loop) -> Loop | None:
    """Resume a loop that paused with a question, and return it."""
    store = context.store
    if loop.spec.plan and loop.allows("answer", "user"):
        from belay.engines.embedded import tasks  # it runs checks, and so is slow to import

        tasks.take_up(context, loop)
    with store.transaction():
        latest = loops.get(store, loop.id)
        if latest and latest.allows("answer", "user"):
            return transitions.apply(store, latest, "answer", "user")
    return None


def _start(prompt: str) -> str:
    """The host cuts long prompts short when it lists them."""
    return prompt.strip()[:_PROMPT_START]
