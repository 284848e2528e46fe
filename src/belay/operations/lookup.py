"""Find the loop that a request means, and decide whether the caller may change it."""

from collections.abc import Sequence

from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.engines.context import Context
from belay.engines.registry import ENGINES, engine_of
from belay.model.loop import Loop
from belay.model.states import LIVE, Role, State
from belay.operations.cover import find_cover
from belay.store import loops, sessions
from belay.store.connection import Store


def find(context: Context, name: str) -> Loop | None:
    name = name.encode(errors="replace").decode()
    return next(filter(None, (engine.find(context, name) for engine in ENGINES.values())), None)


def by_name(context: Context, name: str) -> Loop:
    if loop := find(context, name):
        return loop
    raise BelayError(f"there is no loop or goal named '{one_line(name, 80)}'. /belay-list shows them.", step="resolve")


def to_change(context: Context, name: str | None, states: Sequence[State]) -> Loop:
    """Return the named loop, or the caller's own, or this project's last one in *states* that no session is using.

    If none is in *states*, it is the last one here whatever its state, so that the refusal can say what that is.
    """
    store, caller = context.store, context.caller
    if name:
        return by_name(context, name)
    if loop := find_cover(context).loop:
        return loop
    own = loops.last_of_session(store, caller.session_id) if caller.session_id else None
    if own and own.state in states:
        return own
    if loop := _unclaimed(context, loops.in_project(store, caller.cwd, states)) or to_show(context):
        return loop
    raise BelayError(
        "there is no such loop here. /belay-list shows them all, and /belay-loop arms one.", step="resolve"
    )


def to_show(context: Context) -> Loop | None:
    """Return the session's loop, or from a terminal the project's last."""
    store, caller = context.store, context.caller
    if loop := find_cover(context).loop:
        return loop
    if caller.session_id:
        return loops.last_of_session(store, caller.session_id)
    found = loops.in_project(store, caller.cwd, LIVE, limit=1) or loops.in_project(store, caller.cwd, limit=1)
    return found[0] if found else None


def with_checks(context: Context, name: str | None) -> Loop:
    """Return the loop whose checks or record are wanted. Looking harms nobody, so it may be another session's."""
    loop = by_name(context, name) if name else to_show(context) or to_show(context.seen_from(None))
    if loop is None:
        raise BelayError("no loop has been armed here. /belay-loop arms one, and /belay-list shows those elsewhere.")
    if not engine_of(loop).runs_checks:
        raise BelayError(f"{one_line(loop.slug, 64)} is a keyoku goal. Use keyoku's goal_assess or goal_get.")
    return loop


def consent(context: Context, action: str, command: str) -> Role:
    """Return the role in which the caller may do one of the user's own actions, or refuse.

    Where the gate is on, it has put the agent's call to the user before the call gets here.
    """
    caller = context.caller
    if caller.actor == "user":
        return "user"
    if caller.session_id is None or (context.config.gate_enabled and find_cover(context).gate):
        return "approved"
    raise only_the_user(action, command)


def only_the_user(action: str, command: str) -> BelayError:
    return BelayError(f"only the user can {action}. Nothing was changed. Ask them to type {command}.", step="approval")


def _unclaimed(context: Context, candidates: list[Loop]) -> Loop | None:
    in_use = [loop for loop in candidates if _is_in_use(context.store, loop)]
    free = [loop for loop in candidates if loop not in in_use]
    from_a_terminal = context.caller.session_id is None
    if from_a_terminal and len(in_use) == 1:
        return in_use[0]
    if free and not (from_a_terminal and in_use):
        return free[0]
    if in_use:
        names = ", ".join(loop.slug for loop in in_use)
        raise BelayError(f"other sessions have loops here, so name the one that you mean: {names}.", step="resolve")
    return None


def _is_in_use(store: Store, loop: Loop) -> bool:
    """An ended loop is in use too, for as long as its gate is on."""
    if not loop.session_id:
        return loop.is_live
    is_gated = loop.is_live or sessions.get(store, loop.session_id).gated_by == loop.id
    return is_gated and not sessions.is_gone(store, loop.session_id)
