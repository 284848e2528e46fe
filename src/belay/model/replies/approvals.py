"""What waits for the user, and what they made of it."""

from typing import NamedTuple

from belay.model.loop import Loop
from belay.model.records import Request


class Pending(NamedTuple):
    requests: tuple[Request, ...]
    reviews: tuple[Loop, ...]


class Approved(NamedTuple):
    request: Request


class Accepted(NamedTuple):
    """A loop that needed review, and has now converged."""

    loop: Loop
