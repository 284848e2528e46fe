"""Find the loop that a request means, and decide whether the caller may change it."""

from collections.abc import Sequence

from belay.base.config import Config
from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.keyoku import files as keyoku
from belay.loop.cover import find_cover, keyoku_loop
from belay.model.loop import LIVE, Caller, Loop, State
from belay.store import loops, sessions
from belay.store.database import Store


def by_name(store: Store, name: str) -> Loop:
    """Look among the embedded loops, then among keyoku's goals."""
    name = name.encode(errors="replace").decode()
    if loop := loops.named(store, name):
        return loop
    if goal := keyoku.find_goal(name):
        return keyoku_loop(store, goal.id, goal.slug)._replace(objective=goal.objective)
    raise BelayError(f"there is no loop or goal named '{one_line(name, 80)}'. /belay-list shows them.", step="resolve")


def meant(store: Store, config: Config, caller: Caller, name: str | None, states: Sequence[State]) -> Loop:
    """With no name it is the session's loop, or else this project's last one in *states* that no session is using."""
    if name:
        return by_name(store, name)
    if loop := find_cover(store, config, caller).loop:
        return loop
    own = loops.last_of_session(store, caller.session_id) if caller.session_id else None
    if own and own.state in states:
        return own
    candidates = loops.in_project(store, caller.cwd, states)
    in_use = [loop for loop in candidates if _in_use(store, loop)]
    if len(in_use) == 1 and not caller.session_id:  # from a terminal, the one running loop is the obvious one
        return in_use[0]
    free = [loop for loop in candidates if loop not in in_use]
    if free and (caller.session_id or not in_use):
        return free[0]
    if in_use:
        names = ", ".join(loop.slug for loop in in_use)
        raise BelayError(f"other sessions have loops here, so name the one that you mean: {names}.", step="resolve")
    raise BelayError(
        "there is no such loop here. /belay-list shows them all, and /belay-loop arms one.", step="resolve"
    )


def latest(store: Store, config: Config, caller: Caller) -> Loop | None:
    """The loop to show when none is named: the session's, or from a terminal the project's last."""
    if loop := find_cover(store, config, caller).loop:
        return loop
    if caller.session_id:
        return loops.last_of_session(store, caller.session_id)
    return next(
        iter(loops.in_project(store, caller.cwd, LIVE, limit=1) or loops.in_project(store, caller.cwd, limit=1)), None
    )


def embedded(store: Store, config: Config, caller: Caller, name: str | None) -> Loop:
    """The loop whose checks or record are wanted. Looking harms nobody, so it may be another session's."""
    loop = by_name(store, name) if name else latest(store, config, caller)
    if not (loop := loop or latest(store, config, caller._replace(session_id=None))):
        raise BelayError("no loop has been armed here. /belay-loop arms one, and /belay-list shows those elsewhere.")
    if loop.engine == "keyoku":
        raise BelayError(f"{one_line(loop.slug, 64)} is a keyoku goal. Use keyoku's goal_assess or goal_get.")
    return loop


def require_consent(store: Store, config: Config, caller: Caller, action: str, command: str) -> None:
    """Refuse an agent whose call the user has not seen. Where the gate is on, it has put the call to the user."""
    if caller.actor == "user" or caller.session_id is None:
        return
    if not (config.gate_enabled and find_cover(store, config, caller).gate):
        raise BelayError(
            f"only the user can {action}. Nothing was changed. Ask them to type {command}.", step="approval"
        )


def _in_use(store: Store, loop: Loop) -> bool:
    """An ended loop is in use too, for as long as its gate is on."""
    if not loop.session_id:
        return loop.state in LIVE
    gated = loop.state in LIVE or sessions.get(store, loop.session_id).gated_by == loop.id
    return gated and not sessions.is_gone(store, loop.session_id)
