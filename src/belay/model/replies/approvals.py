"""What waits for the user, and what they made of it."""

from collections.abc import Mapping
from typing import NamedTuple

from belay.model.loop import Loop
from belay.model.records import Request


class Pending(NamedTuple):
    """What waits in the caller's project. *elsewhere* counts the items of other projects and worktrees, by folder."""

    requests: tuple[Request, ...]
    reviews: tuple[Loop, ...]
    elsewhere: Mapping[str, int]


class Decided(NamedTuple):
    """Requests that are now approved or rejected, and loops that needed review and have now converged."""

    requests: tuple[Request, ...]
    accepted: tuple[Loop, ...] = ()
