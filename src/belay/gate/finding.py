"""What the gate is told about a call, and what it answers."""

from collections.abc import Mapping
from typing import NamedTuple

from belay.base.config import Config
from belay.base.text import one_line

# The classes. Those that the Node original has keep its names.
PUSH = "git push"
DISCARD = "git discard"
PUBLISH = "npm publish"
FORGE = "gh mutation"
DELETE = "rm -rf outside cwd"
DISK = "disk write"
NETWORK = "network write"
SEND = "external send/publish"
INFRA = "infra change"
DATA = "data loss"
DOWNLOAD_RUN = "pipe to shell"
CONTROL = "loop control"
TAMPERING = "control-file tampering"
UNREADABLE = "cannot be read"
TOO_LARGE = "too large to read"


class Place(NamedTuple):
    """*root* is the loop's project and *cwd* the call's folder. An *env* of None means this process's."""

    root: str
    cwd: str
    config: Config = Config()
    env: Mapping[str, str] | None = None


class Finding(NamedTuple):
    """Why a call goes to the user. *via* names the scripts on the way to *part*. No override lifts *protected*."""

    label: str
    why: str
    part: str = ""
    via: tuple[str, ...] = ()
    protected: bool = False

    def line(self) -> str:
        """Say in one clean line, of at most 400 characters, which part would do what."""
        line = f"`{one_line(self.part)}` {one_line(self.why, 140)}"
        if self.via:
            steps = self.via if len(self.via) <= 3 else (self.via[0], "…", self.via[-1])
            line += f" (via {' > '.join(one_line(step, 40) for step in steps)})"
        return line
