"""keyoku's side of the protocol. Most sessions have no keyoku, so its files are read only if its folder is there."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from belay.base import paths
from belay.engines.claim import Claim
from belay.engines.context import Context
from belay.model.loop import Loop
from belay.model.states import Role
from belay.store.sessions import Session

if TYPE_CHECKING:
    from belay.engines.protocol import Arming, Listing, Signal, Stop
    from belay.model.evidence import Evidence, Ruling
    from belay.model.replies.changes import Disarmed


class Keyoku:
    runs_checks = False

    def find(self, context: Context, name: str) -> Loop | None:
        from belay.engines.keyoku.goals import find

        return find(context, name)

    def claim(self, context: Context, session: Session) -> Claim:
        if not _is_there():
            return Claim(absence="keyoku-absent")
        from belay.engines.keyoku.goals import claim

        return claim(context, session)

    def lingering(self, context: Context, loop_id: str) -> Loop | None:
        from belay.engines.keyoku.goals import lingering

        return lingering(context, loop_id)

    def pinned_session(self) -> str | None:
        from belay.keyoku.files import focus

        focused = focus()
        return focused.session_id if focused and focused.session_id else None

    def evidence(self, context: Context, loop: Loop) -> Evidence:
        from belay.engines.keyoku.assessments import last_evidence

        return last_evidence(context, loop)

    def listing(self, context: Context, *, limit: int) -> Listing:
        from belay.engines.keyoku.survey import listing

        return listing(context)

    def signals(self, context: Context, *, now: float) -> tuple[list[Loop], Iterable[Signal]]:
        if not _is_there():
            return [], []
        from belay.engines.keyoku.survey import signals

        return signals(context, now=now)

    def arm(self, context: Context, arming: Arming) -> tuple[Loop, list[str]]:
        from belay.engines.keyoku.arming import arm

        return arm(context, arming)

    def stop(self, context: Context, loop: Loop, stop: Stop) -> Ruling:
        from belay.engines.keyoku.assessments import rule_on

        return rule_on(context, loop, stop)

    def resume(self, context: Context, loop: Loop, role: Role) -> Loop:
        from belay.engines.keyoku.control import resume

        return resume(context, loop, role)

    def disarm(self, context: Context, loop: Loop, role: Role) -> Disarmed:
        from belay.engines.keyoku.control import disarm

        return disarm(context, loop, role)


def _is_there() -> bool:
    return paths.keyoku_home().is_dir()
