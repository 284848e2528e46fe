"""Follow a conversation into a new session id, a teammate's pane or a worktree."""

import os
import time
from pathlib import Path

from belay.engines.context import Context
from belay.host import process, transcript
from belay.model.loop import Loop
from belay.model.records import Happening
from belay.model.states import LIVE
from belay.operations import waiting
from belay.project.root import project_root
from belay.project.worktrees import other_worktree
from belay.store import hosts, journal, loops, markers, sessions, transitions

_UNDER_WAY = (*LIVE, "parked")


def forked(context: Context, transcript_path: str, *, host_pid: int | None, is_new_host: bool) -> Loop | None:
    """Take on the loop of the session that this one was forked from. Return it, if it has moved here.

    No hook names that session. If nothing else does yet, the gate goes on here until `settle` can tell.
    """
    session_id = _session(context)
    nearby = [loop for folder in context.caller.folders for loop in loops.in_project(context.store, folder)]
    if not (nearby or markers.any_armed()):
        return None
    owners = {loop.session_id for loop in nearby if loop.session_id}
    parent = next((owner for owner in owners if _handed_over(owner, session_id, transcript_path)), None)
    parent = parent or transcript.parent(transcript_path, session_id)
    if not parent and host_pid and is_new_host:
        parent = process.resumed_session(host_pid)
    if parent:
        return _inherit(context, parent, transcript_path, host_pid)
    sessions.update(context.store, session_id, unsettled=True)
    return None


def settle(context: Context, transcript_path: str, *, host_pid: int | None, patient: bool) -> None:
    """Finish what `forked` had to leave open. If *patient*, wait for the transcript, and decide in any case."""
    session_id = _session(context)
    if not sessions.get(context.store, session_id).unsettled:
        return
    deadline = time.monotonic() + transcript.LAG_S
    while not transcript.has_messages(transcript_path):
        if not patient:
            return
        if time.monotonic() > deadline or context.watcher.cancelled():
            break
        time.sleep(0.05)
    with context.store.transaction():
        if parent := transcript.parent(transcript_path, session_id):
            _inherit(context, parent, transcript_path, host_pid)
        sessions.update(context.store, session_id, unsettled=False)


def joined_team(context: Context, host_pid: int) -> None:
    """Put a teammate under its lead's gate, now or whenever that comes on."""
    if lead := process.lead_session(host_pid):
        sessions.update(context.store, _session(context), follows=lead)


def changed_worktree(context: Context) -> Loop | None:
    """Move the session's own loop to the same folder of the tree that the caller is now in. Return it if it moved."""
    store, root = context.store, project_root(Path(context.caller.cwd))
    with store.transaction():
        sessions.update(store, _session(context), cwd=context.caller.cwd)  # the MCP tools take it for the agent's
        loop = loops.of_session(store, _session(context))
        if loop is None:
            return None
        was_removed = not os.path.exists(loop.place.root)  # by the very call that left it
        if not (was_removed or other_worktree(loop.place.root, root)):
            return None
        cwd = os.path.normpath(Path(root, os.path.relpath(loop.cwd, loop.place.root)))
        journal.add(store, loop.id, Happening(time.time(), "moved", "agent", note=f"to the working tree {root}"))
        place = loop.place
        place = place._replace(armed_cwd=place.armed_cwd or place.cwd, armed_root=place.armed_root or place.root)
        return loops.save(store, loop._replace(place=place._replace(cwd=cwd, root=root)))


def _inherit(context: Context, parent_id: str, transcript_path: str, host_pid: int | None) -> Loop | None:
    """Take the parent's loop, unless the parent works on: then it keeps the loop, and only its gate applies here."""
    store, session_id = context.store, _session(context)
    is_handed_over = _handed_over(parent_id, session_id, transcript_path)
    with store.transaction():
        parent = sessions.get(store, parent_id)
        sessions.update(store, session_id, gated_by=parent.gated_by, draft=parent.draft, follows=parent.follows)
        loop = loops.of_session(store, parent_id, _UNDER_WAY)
        if loop is None or loops.of_session(store, session_id):
            return None
        if host_pid:
            hosts.leave(store, parent_id, host_pid)
        if any(hosts.running(store, parent_id)) and not is_handed_over:
            sessions.update(store, session_id, follows=parent_id)
            return None
        note = "to a background session" if is_handed_over else "to a fork of its session"
        journal.add(store, loop.id, Happening(time.time(), "moved", "user", note=note))
        return _go_on(context, loops.save(store, loop.in_session(session_id)))


def _go_on(context: Context, loop: Loop) -> Loop:
    if loop.state == "parked":
        loop = transitions.apply(context.store, loop, "return", "belay")
    return waiting.turn_began(context, loop, answered=False)


def _handed_over(parent_id: str, session_id: str, transcript_path: str) -> bool:
    sibling = os.path.join(os.path.dirname(transcript_path), f"{parent_id}.jsonl")
    return transcript.continued_in(sibling) == session_id


def _session(context: Context) -> str:
    return context.caller.session_id or ""
