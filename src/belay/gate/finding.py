"""What the gate is told about a call, and what it finds."""

from collections.abc import Callable, Collection, Mapping
from typing import Literal, NamedTuple, Protocol

from belay.base.config import Config
from belay.base.text import one_line

# The classes. Those that the Node original has keep its names.
PUSH = "git push"
DISCARD = "git discard"
PUBLISH = "npm publish"
FORGE = "gh mutation"
DELETE = "rm -rf outside cwd"
OVERWRITE = "overwrite outside cwd"
UNSAVED = "not in a checkpoint"
DISK = "disk write"
MACHINE = "machine change"
REMOTE = "remote change"
NETWORK = "network write"
EXPOSURE = "exposure"
SEND = "external send/publish"
INFRA = "infra change"
DATA = "data loss"
DOWNLOAD_RUN = "pipe to shell"
SESSION = "ungated session"
CONTROL = "loop control"
TAMPERING = "control-file tampering"
UNREADABLE = "cannot be read"
TOO_LARGE = "too large to read"


class Backup(Protocol):
    """What the loop's checkpoints hold. Paths are absolute, and name a file or a folder in the project."""

    def watches(self, path: str) -> bool:
        """Tell whether *path* lies in the part of the project that the checkpoints are taken of."""

    def coverage(self, path: str) -> Literal["held", "rebuildable", "unheld"]: ...

    def had_uncommitted_work(self, path: str) -> bool: ...


class Place(NamedTuple):
    """Where a call is made. *root* is the loop's project, and *cwd* the call's folder."""

    root: str
    cwd: str
    config: Config = Config()
    env: Mapping[str, str] | None = None  # None means this process's
    backup: Backup | None = None  # with none, files in the project may be deleted, and every discard asks
    accepted: frozenset[str] = frozenset()  # the marks of findings that the user accepted with a check
    granted: str | None = None  # an operation of belay's that the user has asked the agent to run, once
    armed_at: float = 0  # a process that is older is the user's; with 0, processes are not looked at
    host_pid: int | None = None  # Claude Code's process: what that started is the agent's, however old
    own_containers: Callable[[], Collection[str]] = tuple  # the names of those that the agent has started


class Finding(NamedTuple):
    """Why a call goes to the user."""

    label: str
    why: str
    part: str = ""  # the simple command, or the tool's name
    via: tuple[str, ...] = ()  # the scripts on the way to it
    protected: bool = False  # no override lifts it
    unless_saved: str = ""  # it stands only if what this path names cannot be saved first
    freed: bool = False  # the user's override lets it through
    hidden: bool = False  # it lies in a script or a task file
    mark: str = ""  # equal only for the same action in the same file

    def line(self) -> str:
        """Say in one clean line, of at most 400 characters, which part would do what."""
        line = f"`{one_line(self.part)}` {one_line(self.why, 140)}"
        if self.via:
            steps = self.via if len(self.via) <= 3 else (self.via[0], "…", self.via[-1])
            line += f" (via {' > '.join(one_line(step, 40) for step in steps)})"
        return line
