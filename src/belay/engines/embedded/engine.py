"""The embedded engine's side of the protocol. A tool call needs only `claim`, so the rest is imported on use."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from belay.engines.claim import Claim
from belay.engines.context import Context
from belay.model.loop import Loop
from belay.model.states import Role
from belay.store import loops
from belay.store.sessions import Session

if TYPE_CHECKING:
    from belay.engines.protocol import Arming, Listing, Signal, Stop
    from belay.model.evidence import Evidence, Ruling
    from belay.model.replies.changes import Disarmed


class Embedded:
    runs_checks = True

    def find(self, context: Context, name: str) -> Loop | None:
        return loops.named(context.store, name)

    def claim(self, context: Context, session: Session) -> Claim:
        """The session's own loop comes first, then the deepest global one."""
        if own := loops.of_session(context.store, session.id):
            return Claim(own, gated=True)
        shared = loops.global_over(context.store, context.caller.folders)
        return Claim(shared[0], gated=True) if shared else Claim()

    def lingering(self, context: Context, loop_id: str) -> Loop | None:
        return loops.named(context.store, loop_id)

    def pinned_session(self) -> str | None:
        return None

    def evidence(self, context: Context, loop: Loop) -> Evidence:
        from belay.engines.embedded.history import last_evidence

        return last_evidence(context.store, loop)

    def listing(self, context: Context, *, limit: int) -> Listing:
        from belay.engines.embedded.history import listing

        return listing(context, limit=limit)

    def signals(self, context: Context, *, now: float) -> tuple[list[Loop], Iterable[Signal]]:
        from belay.engines.embedded.signals import signals

        return signals(context, now=now)

    def arm(self, context: Context, arming: Arming) -> tuple[Loop, list[str]]:
        from belay.engines.embedded.arming import arm

        return arm(context, arming)

    def stop(self, context: Context, loop: Loop, stop: Stop) -> Ruling:
        from belay.engines.embedded.stopping import rule_on

        return rule_on(context, loop, stop)

    def resume(self, context: Context, loop: Loop, role: Role) -> Loop:
        from belay.engines.embedded.control import resume

        return resume(context, loop, role)

    def disarm(self, context: Context, loop: Loop, role: Role) -> Disarmed:
        from belay.engines.embedded.control import disarm

        return disarm(context, loop, role)
