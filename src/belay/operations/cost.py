"""Charge what a session spends to the loop that holds it."""

import time
from pathlib import Path

from belay.base import paths
from belay.base.errors import BelayError
from belay.model.budget import STALE_S
from belay.model.loop import Loop
from belay.store import loops, readings
from belay.store.connection import Store
from belay.store.readings import Reading

_REPEAT_S = 60


def record(store: Store, reading: Reading, loop: Loop | None) -> None:
    """Save *reading*, and add the cost since the session's previous one to *loop*."""
    before = readings.of_session(store, reading.session_id)
    if before and reading.at - before.at < _REPEAT_S and reading._replace(at=before.at) == before:
        return  # the status line is drawn far more often than its figures change
    with store.transaction():
        before = readings.of_session(store, reading.session_id)
        last_cost = before.cost if before else None
        readings.save(store, reading if reading.cost is not None else reading._replace(cost=last_cost))
        if reading.cost is None or last_cost is None or reading.cost == last_cost:
            return
        if current := loop and loops.get(store, loop.id):
            # A total that went down belongs to a restarted process, which counts from zero.
            spent = reading.cost - last_cost if reading.cost > last_cost else reading.cost
            loops.save(store, current.after_spending(spent))


def catch_up(store: Store, session_id: str, loop: Loop | None) -> None:
    """Where tokenroom has the status line, take the session's cost from its files."""
    if not paths.tokenroom_dir().is_dir():
        return
    from belay.tokenroom import quota

    reported = quota.cost(session_id)
    before = readings.of_session(store, session_id)
    if reported and (before is None or reported[0] > before.at + 1):  # its times are rounded to seconds
        record(store, Reading(session_id, *reported, windows={}), loop)


def is_shared(cwd: str) -> bool:
    """True if only tokenroom reports the cost. It keeps that of one session, whichever drew its status line last."""
    from belay.operations.install import entries, wiring  # only arming asks

    settings = {"statusLine": wiring.read_settings(Path(cwd)).value("statusLine")}
    return paths.tokenroom_dir().is_dir() and entries.our_status_line(settings) is None


def require_a_source(store: Store, session_id: str | None) -> None:
    """Raise a BelayError unless something reports the cost of this session, or with none, of any."""
    if session_id:
        catch_up(store, session_id, None)
    found = [readings.of_session(store, session_id)] if session_id else readings.since(store, time.time() - STALE_S)
    if not any(reading and reading.cost is not None for reading in found):
        raise BelayError(
            "nothing reports this session's cost, so --max-cost could not be kept and nothing was armed. "
            "Add belay's status line with /belay-setup (it does not run under `claude -p`), or use --max-time.",
            step="create",
        )
