"""The budget comes from tokenroom, or else from what `belay statusline` recorded."""

from belay.base import paths
from belay.base.config import Config
from belay.model.budget import STALE_S, Budget, from_windows, window
from belay.store import readings
from belay.store.connection import Store

_WEEK_S = 7 * 86400


def read_budget(store: Store, config: Config, session_id: str | None, *, now: float) -> Budget:
    own = _recorded(store, config, session_id, now)
    if not paths.tokenroom_dir().is_dir():
        return own
    from belay.tokenroom import quota

    theirs = quota.read(session_id, config, now=now)
    use_own = theirs.left_pct is None and own.left_pct is not None
    return (own if use_own else theirs)._replace(can_defer=True)


def _recorded(store: Store, config: Config, session_id: str | None, now: float) -> Budget:
    if session_id:
        reading = readings.of_session(store, session_id)
    else:
        recent = [reading for reading in readings.since(store, now - STALE_S) if reading.windows]
        # The weekly window resets at the same point of the week for as long as an account exists.
        weeks = filter(None, (window(reading.windows, "seven_day") for reading in recent))
        if len({(week.resets_at or 0) % _WEEK_S for week in weeks}) > 1:
            return Budget(withheld=True, attribution="several accounts are active; name a session to get its figures")
        reading = recent[0] if recent else None
    if reading is None:
        return Budget()
    return from_windows(reading.windows, config, updated_at=reading.at, source="belay statusline", now=now)
