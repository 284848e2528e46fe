"""Whether an engine holds a session. Every tool call asks, so this stands apart from the rest of the protocol."""

from typing import NamedTuple

from belay.model.loop import Loop
from belay.model.verdict import Absence


class Claim(NamedTuple):
    loop: Loop | None = None
    gated: bool = False
    fleeting: bool = False  # the engine may drop the loop without telling belay, so the gate has to be remembered
    absence: Absence = "no-focus"
