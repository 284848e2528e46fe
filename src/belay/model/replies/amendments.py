"""What an amendment did."""

from typing import NamedTuple

from belay.model.check import Check
from belay.model.loop import Loop
from belay.model.result import Result


class Amended(NamedTuple):
    loop: Loop
    added: tuple[Check, ...]
    results: tuple[Result, ...]  # of the added checks' first run
    dropped: tuple[Check, ...]
    warnings: tuple[str, ...]
