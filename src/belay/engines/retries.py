"""A hook retries a stop that the server failed to answer. The retry gets the same ruling, and counts nothing."""

from belay.base import codec
from belay.engines.protocol import Stop
from belay.model.evidence import Ruling
from belay.store import memos
from belay.store.connection import Store


def earlier_ruling(store: Store, stop: Stop) -> Ruling | None:
    earlier = memos.get(store, f"stop:{stop.session_id}", stop.attempt)
    return codec.loads(Ruling, earlier) if earlier else None


def remember(store: Store, stop: Stop, ruling: Ruling) -> Ruling:
    """Call this in the transaction that records the stop."""
    memos.put(store, f"stop:{stop.session_id}", stop.attempt, codec.dumps(ruling))
    return ruling
