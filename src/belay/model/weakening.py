"""What a comparison finds. It stands apart because every hook that loads a loop imports it."""

from typing import NamedTuple


class Weakening(NamedTuple):
    """A change that makes the checks prove less than they did at arming."""

    path: str
    what: str
    diff: str = ""
    restorable: bool = False  # the file can be put back whole without losing other work

    def line(self) -> str:
        return f"{self.path}: {self.what}"
