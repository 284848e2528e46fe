"""What going back did, and what has changed between two checkpoints."""

from typing import Literal, NamedTuple


class Point(NamedTuple):
    """A checkpoint, and how to speak of it after "as it was"."""

    checkpoint: str
    when: str


class Left(NamedTuple):
    path: str
    why: str


class Restored(NamedTuple):
    slug: str
    to: Point
    written: tuple[str, ...]
    removed: tuple[str, ...]
    left: tuple[Left, ...]
    is_complete: bool  # False if something that was asked for could not be put back
    before: str  # the checkpoint of what was replaced
    undo: str | None  # None if nothing changed
    warnings: tuple[str, ...] = ()


class DiffedFile(NamedTuple):
    path: str
    change: Literal["added", "changed", "removed"]
    ignored: bool
    added: int | None  # None for a binary file, and for one that shows only by name
    removed: int | None


class Diff(NamedTuple):
    slug: str
    old: Point
    new: Point
    files: tuple[DiffedFile, ...]
    patch: bytes | None  # None if only the files were asked for


class Loss(NamedTuple):
    """A file of the user's that has changed or gone since arming, and that git cannot bring back."""

    path: str
    change: Literal["modified", "deleted"]
    way_back: str | None  # None if it did not fit in the checkpoint
    way_to_last: str | None = None  # to the file as it was just before it was deleted, if that is not as at arming
