"""Find the loop that holds a session, and the loop whose gate is on there."""

import os
import sqlite3
from contextlib import suppress
from typing import NamedTuple

from belay.base import paths
from belay.base.config import Config
from belay.keyoku import files as keyoku
from belay.keyoku.files import Goal
from belay.model.loop import Caller, Loop
from belay.store import loops, memos, sessions
from belay.store.database import Store
from belay.store.sessions import Session


class Cover(NamedTuple):
    loop: Loop | None = None
    gate: Loop | None = None
    goal: Goal | None = None  # for a keyoku loop, unless goals.json is unreadable
    absence: str = ""  # why there is no loop
    drafting: bool = False  # the user has asked Claude to draft a loop's checks


def find_cover(store: Store, config: Config, caller: Caller) -> Cover:
    """The session's own loop comes first, then the deepest global one, then keyoku's focus."""
    session = sessions.get(store, caller.session_id or "")
    own = loops.of_session(store, session.id)
    if loop := own or next(iter(loops.global_over(store, filter(None, (caller.cwd, caller.project_dir)))), None):
        return Cover(loop, gate=loop, drafting=bool(session.draft))
    cover = _focused(store, config, caller, session)
    gate = cover.gate or _lingering(store, caller, session) or _drafted(caller, session)
    return cover._replace(gate=gate, drafting=bool(session.draft))


def remember_gate(store: Store, cover: Cover, session_id: str) -> None:
    """keyoku drops its focus the moment a goal converges, so note beforehand that the gate was on."""
    gate = cover.gate
    if gate and gate.engine == "keyoku" and sessions.get(store, session_id).gated_by != gate.id:
        sessions.update(store, session_id, gated_by=gate.id, ended=False)


def keyoku_loop(store: Store, goal_id: str, slug: str) -> Loop:
    """Return belay's side of a keyoku goal, which is blank for one that was focused by hand."""
    saved = loops.get(store, goal_id)
    return saved._replace(slug=slug) if saved and saved.state != "disarmed" else Loop(goal_id, slug, "keyoku")


def _focused(store: Store, config: Config, caller: Caller, session: Session) -> Cover:
    if not paths.keyoku_home().is_dir():
        return Cover(absence="keyoku-absent")
    if keyoku.is_paused():
        return Cover(absence="paused")
    if not (focus := keyoku.focus()):
        return Cover(absence="no-focus")
    # An agent that has worked on the goal does not get away from it by changing folder.
    folders = [caller.cwd, *([caller.project_dir] if session.gated_by == focus.goal_id else [])]
    if not any(focus.covers(caller.session_id, folder) for folder in folders):
        return Cover(absence="scope-mismatch")
    loop = keyoku_loop(store, focus.goal_id, focus.slug or focus.goal_id)
    holds, _ = session.counts_for(loop.id)
    loop = loop._replace(
        session_id=focus.session_id or None,
        cwd=focus.cwd,
        root=loop.root or focus.cwd or caller.project_dir or caller.cwd,
        max_holds=loop.max_holds or config.max_continuations,
        holds=holds,
    )
    try:
        goal = _goal(store, focus.goal_id)
    except keyoku.UnreadableGoals:
        return Cover(loop, gate=loop)
    if goal is None:
        return Cover(absence="goal-missing")
    loop = loop._replace(slug=goal.slug, objective=goal.objective, constraints=tuple(goal.constraints))
    return Cover(loop, loop if (goal.status, goal.autonomy) == ("active", "autonomous") else None, goal)


def _drafted(caller: Caller, session: Session) -> Loop | None:
    if not session.draft:
        return None
    unattended = bool(session.draft.get("unattended"))
    return Loop(f"draft:{session.id}", "the new loop", root=caller.project_dir or caller.cwd, unattended=unattended)


def _lingering(store: Store, caller: Caller, session: Session) -> Loop | None:
    if (loop_id := session.gated_by) is None:
        return None
    saved = loops.get(store, loop_id)
    if saved and saved.engine == "embedded":
        return saved
    with suppress(keyoku.UnreadableGoals):
        goal, focus = _goal(store, loop_id), keyoku.focus()
        evicted = focus is not None and focus.goal_id != loop_id
        if not (goal and (goal.status in ("converged", "blocked") or evicted)):
            return None
    loop = saved or Loop(loop_id, loop_id, "keyoku")
    return loop._replace(root=loop.root or caller.project_dir or caller.cwd)


def _goal(store: Store, goal_id: str) -> Goal | None:
    """Parse goals.json only when it has changed: it can hold thousands of goals, and every tool call asks."""
    try:
        stat = os.stat(keyoku.goals_path())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise keyoku.UnreadableGoals from error
    key, stamp = f"goal:{goal_id}", f"{stat.st_ino}:{stat.st_size}:{stat.st_ctime_ns}"
    if (known := memos.get(store, key, stamp)) is not None:
        return Goal(*known) if known else None
    goal = keyoku.find_goal(goal_id)
    with suppress(sqlite3.Error):
        memos.put(store, key, stamp, goal or [])
    return goal
