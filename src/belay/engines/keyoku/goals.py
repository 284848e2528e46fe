"""See keyoku's goals as loops."""

import os
import sqlite3
from contextlib import suppress

from belay.base import codec
from belay.engines.claim import Claim
from belay.engines.context import Context
from belay.keyoku import files as keyoku
from belay.model.goal import Goal
from belay.model.loop import Loop
from belay.store import loops, memos
from belay.store.connection import Store
from belay.store.sessions import Session


def as_loop(store: Store, goal_id: str, slug: str) -> Loop:
    """Return belay's side of a goal, which is blank for one that was focused by hand."""
    saved = loops.get(store, goal_id)
    return saved._replace(slug=slug) if saved and saved.unfinished else Loop(goal_id, slug, "keyoku")


def find(context: Context, name: str) -> Loop | None:
    goal = keyoku.find_goal(name)
    if goal is None:
        return None
    loop = as_loop(context.store, goal.id, goal.slug)
    return loop._replace(spec=loop.spec._replace(objective=goal.objective))


def claim(context: Context, session: Session) -> Claim:
    caller = context.caller
    if keyoku.is_paused():
        return Claim(absence="paused")
    if not (focus := keyoku.focus()):
        return Claim(absence="no-focus")
    # An agent that has worked on the goal does not get away from it by changing folder.
    folders = caller.folders if session.gated_by == focus.goal_id else [caller.cwd]
    if not any(focus.covers(caller.session_id, folder) for folder in folders):
        return Claim(absence="scope-mismatch")
    loop = as_loop(context.store, focus.goal_id, focus.slug or focus.goal_id)
    root = loop.place.root or focus.cwd or caller.project_dir or caller.cwd
    loop = loop._replace(place=loop.place._replace(session_id=focus.session_id or None, cwd=focus.cwd, root=root))
    loop = with_counts(context, loop, session)
    try:
        goal = read_goal(context.store, focus.goal_id)
    except keyoku.UnreadableGoals:
        return Claim(loop, gated=True, fleeting=True)
    if goal is None:
        return Claim(absence="goal-missing")
    spec = loop.spec._replace(objective=goal.objective, constraints=goal.constraints)
    return Claim(loop._replace(slug=goal.slug, spec=spec), gated=goal.runs_by_itself, fleeting=True)


def with_counts(context: Context, loop: Loop, session: Session) -> Loop:
    """A goal's holds are counted for each session, and its bound follows the config as that changes."""
    holds, _ = session.counts_for(loop.id)
    bounds = loop.bounds._replace(max_holds=loop.bounds.max_holds or context.config.max_continuations)
    return loop._replace(counts=loop.counts._replace(holds=holds), spec=loop.spec._replace(bounds=bounds))


def lingering(context: Context, loop_id: str) -> Loop | None:
    with suppress(keyoku.UnreadableGoals):
        goal, focus = read_goal(context.store, loop_id), keyoku.focus()
        is_evicted = focus is not None and focus.goal_id != loop_id
        if goal is None or not (goal.status in ("converged", "blocked") or is_evicted):
            return None
    loop = loops.get(context.store, loop_id) or Loop(loop_id, loop_id, "keyoku")
    root = loop.place.root or context.caller.project_dir or context.caller.cwd
    return loop._replace(place=loop.place._replace(root=root))


def read_goal(store: Store, goal_id: str) -> Goal | None:
    """Parse goals.json only when it has changed: it can hold thousands of goals, and every tool call asks."""
    try:
        stat = os.stat(keyoku.goals_path())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise keyoku.UnreadableGoals from error
    key, stamp = f"goal:{goal_id}", f"{stat.st_ino}:{stat.st_size}:{stat.st_ctime_ns}"
    if (known := memos.get(store, key, stamp)) is not None:
        return codec.loads(Goal, known) if known else None
    goal = keyoku.find_goal(goal_id)
    with suppress(sqlite3.Error):
        memos.put(store, key, stamp, codec.dumps(goal) if goal else "")
    return goal
