"""What the checkpoints take and give. Paths are relative to the project folder, and a folder's ends with a slash."""

from typing import Literal, NamedTuple

from belay.base.errors import BelayError

Reason = Literal[
    "too-large",  # one file over the limit
    "no-room",  # an ignored file or folder past the total for those
    "unreadable",
    "repository",  # a .git folder
    "worktree",  # another worktree of a repository
    "private",  # the user's credentials, or belay's own folder
    "outside",  # not under the project folder
    "not-recorded",  # by belay 0.1.0
    "ignored",  # restored only by name
    "in-the-way",  # something that no checkpoint holds is in its place
    "unwritable",
]
ChangeKind = Literal["added", "changed", "removed"]
Coverage = Literal["held", "rebuildable", "unheld"]


class CheckpointError(BelayError):
    """A checkpoint could not be taken or read."""


class LeftOut(NamedTuple):
    """A file or folder that a checkpoint does not hold, or that a restore left as it was."""

    path: str
    reason: Reason


class Checkpoint(NamedTuple):
    id: str
    fingerprint: str  # equal for equal work; logs and ignored files do not count
    root: str
    branch: str | None  # None on a detached HEAD, or with no repository
    head: str | None
    taken_at: float
    left_out: tuple[LeftOut, ...] = ()
    rebuildable: tuple[str, ...] = ()  # the folders passed over, other than those whose name alone says so
    included: tuple[str, ...] = ()  # the files above the project folder that were looked at

    def passed_over(self, path: str) -> bool:
        """Say whether *path* may have existed although the checkpoint does not hold it."""
        return any(contains(each, path) for each in (*self.rebuildable, *(left.path for left in self.left_out)))


class File(NamedTuple):
    mode: int  # as st_mode
    blob: str  # equal for equal bytes
    ignored: bool


class Content(NamedTuple):
    data: bytes  # for a link, its target
    mode: int


class Difference(NamedTuple):
    """A file or folder that is not the same in two checkpoints. A side is None where it is absent."""

    path: str
    old: File | None
    new: File | None

    @property
    def ignored(self) -> bool:
        return any(side.ignored for side in (self.old, self.new) if side)

    @property
    def kind(self) -> ChangeKind:
        if self.old is None:
            return "added"
        return "changed" if self.new else "removed"


class Change(NamedTuple):
    path: str
    kind: ChangeKind
    ignored: bool


class FileStat(NamedTuple):
    """A change with its counts of lines. They are None for a binary file, and for one that shows only by name."""

    path: str
    kind: ChangeKind
    ignored: bool
    added: int | None
    removed: int | None


class Line(NamedTuple):
    number: int
    text: str


class Restored(NamedTuple):
    before: str  # the checkpoint that undoes the restore
    written: list[str]
    removed: list[str]
    left: list[LeftOut]


def contains(outer: str, path: str) -> bool:
    """Say whether *path* is *outer* or lies under it. The project folder itself is ""."""
    return not outer or f"{path}/".startswith(outer.removesuffix("/") + "/")
