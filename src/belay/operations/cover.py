"""Find the loop that holds a session, and the loop whose gate is on there."""

from typing import NamedTuple

from belay.engines.claim import Claim
from belay.engines.context import Context
from belay.engines.registry import ENGINES
from belay.model.loop import Loop, Place
from belay.model.request import with_settings
from belay.model.spec import Spec
from belay.model.verdict import Absence
from belay.store import loops, sessions
from belay.store.sessions import Session


class Cover(NamedTuple):
    loop: Loop | None = None  # holds the session, or would if it were active
    gate: Loop | None = None
    absence: Absence = "no-focus"  # why there is no loop
    drafting: bool = False  # the user has asked Claude to draft a loop's checks
    gate_to_remember: str | None = None


def find_cover(context: Context) -> Cover:
    """The first engine that claims the session has it. With none, an ended or drafted loop may still gate it."""
    session = sessions.get(context.store, context.caller.session_id or "")
    claim = Claim()
    for engine in ENGINES.values():
        claim = engine.claim(context, session)
        if claim.loop:
            break
    cover = Cover(claim.loop, absence=claim.absence, drafting=bool(session.draft))
    if not (claim.loop and claim.gated):
        gate = _lingering(context, session) or _drafted(context, session) or _followed(context, session)
        return cover._replace(gate=gate)
    is_new = claim.fleeting and session.gated_by != claim.loop.id
    return cover._replace(gate=claim.loop, gate_to_remember=claim.loop.id if is_new else None)


def remember_gate(context: Context, cover: Cover) -> None:
    """Note that the gate is on, where the engine may drop the loop the moment that it converges."""
    if cover.gate_to_remember and context.caller.session_id:
        sessions.update(context.store, context.caller.session_id, gated_by=cover.gate_to_remember, ended=False)


def _lingering(context: Context, session: Session) -> Loop | None:
    if session.gated_by is None:
        return None
    found = (engine.lingering(context, session.gated_by) for engine in ENGINES.values())
    return next(filter(None, found), None)


def _followed(context: Context, session: Session) -> Loop | None:
    if session.follows is None:
        return None
    lead = sessions.get(context.store, session.follows)
    if live := loops.of_session(context.store, lead.id):
        return live
    ended = _lingering(context, lead) if lead.lingering else None
    return ended if ended and ended.changed_at > session.typed_at else None


def _drafted(context: Context, session: Session) -> Loop | None:
    if not session.draft:
        return None
    place = Place(root=context.caller.project_dir or context.caller.cwd)
    options = with_settings(Spec(), session.draft).options  # the bounds count only from arming
    return Loop(f"draft:{session.id}", "the new loop", spec=Spec(options=options), place=place)
