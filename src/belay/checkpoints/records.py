"""What the checkpoints take and give. Paths are relative to the project folder, and a folder's ends with a slash."""

from typing import Literal, NamedTuple

from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.checkpoints import limits

Reason = Literal[
    "too-large",
    "no-room",
    "unreadable",
    "repository",
    "worktree",
    "private",
    "outside",
    "not-recorded",
    "ignored",
    "not-empty",
    "in-the-way",
    "unwritable",
]
ChangeKind = Literal["added", "changed", "removed"]
Coverage = Literal["held", "rebuildable", "unheld"]

_WHY: dict[Reason, str] = {
    "too-large": "too large to save",
    "no-room": f"past the {limits.IGNORED_BYTES // limits.MB} MB or {limits.IGNORED_FILES:,} files for ignored ones",
    "unreadable": "it could not be read",
    "repository": "git's own history",
    "worktree": "another worktree",
    "private": "credentials or belay's own files, which are never copied",
    "outside": "outside the loop's folder",
    "not-recorded": "belay 0.1.0 kept no copy",
    "ignored": "ignored, so restored only by name",
    "not-empty": "ignored files or caches are still in it",
    "in-the-way": "something that was not to be replaced is in its place",
    "unwritable": "it could not be written; check the permissions and the free space",
}


class CheckpointError(BelayError):
    """A checkpoint could not be taken or read."""


class NotHeld(CheckpointError):
    """A path to restore is neither in the checkpoint nor among the files that are held now."""

    def __init__(self, path: str) -> None:
        super().__init__(f"{one_line(path)} is neither in that checkpoint nor held now. Nothing was restored.")
        self.path = path


class LeftOut(NamedTuple):
    """A file or folder that a checkpoint does not hold, or that a restore left as it was."""

    path: str
    reason: Reason

    @property
    def why(self) -> str:
        return _WHY[self.reason]

    @property
    def did_not_fit(self) -> bool:
        """True if the user could have expected a checkpoint to hold it."""
        return self.reason in ("too-large", "no-room", "unreadable", "not-recorded")

    @property
    def is_a_failure(self) -> bool:
        """True if a restore tried to put it back, and could not."""
        return self.reason in ("in-the-way", "unwritable")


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
        return not self.unseen().isdisjoint(lineage(path))

    def unseen(self) -> set[str]:
        """Return the files and folders that were passed over, with no final slashes."""
        return {path.removesuffix("/") for path in (*self.rebuildable, *(left.path for left in self.left_out))}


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


def lineage(path: str) -> list[str]:
    """Return *path* and each folder above it, from the project folder down, with no final slashes."""
    names = path.removesuffix("/").split("/")
    return ["/".join(names[:count]) for count in range(len(names) + 1)]
