"""Every loop on the machine, and the goals that could be one."""

from belay.engines.context import Context
from belay.engines.registry import ENGINES
from belay.model.replies.lists import Loops

PAGE = 50


def list_loops(context: Context, *, offset: int = 0) -> Loops:
    """Return one page: the live loops, then keyoku's goals, then the rest, newest first."""
    end = offset + PAGE
    listings = [engine.listing(context, limit=end) for engine in ENGINES.values()]
    ranked = sorted((entry for listing in listings for entry in listing.ranked), key=lambda entry: entry[0])
    total = sum(listing.total for listing in listings)
    return Loops(tuple(row() for _, row in ranked[offset:end]), total, end if total > end else None)
