"""What Claude Code is set up to run: belay, and its two optional neighbours."""

from typing import NamedTuple


class Stack(NamedTuple):
    hook_events: frozenset[str]  # those on which Claude Code calls belay
    server_registered: bool
    tokenroom_present: bool  # it has a folder
    tokenroom_installed: bool
    keyoku_registered: bool
    keyoku_version: str | None
    keyoku_in_range: bool
