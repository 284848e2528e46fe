"""Read and replace the user's files and links. A write keeps a file's links, mode and owner."""

import errno
import os
import shutil
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from belay.operations.install.document import Refusal

# Claude Code's lock library takes over a lock that is 10 seconds old, and refreshes the ones it holds.
LOCK_STALE_S = 10
LOCK_WAIT_S = 15
# A program that rewrites a file in place leaves it empty for a moment.
EMPTY_WAIT_S = 5

Kind = Literal["json", "file", "link"]
Action = Literal["create", "edit", "remove"]


class Change(NamedTuple):
    """What *path* holds and what it should hold. None is no file, and a link holds its target."""

    path: Path
    kind: Kind
    before: bytes | None
    after: bytes | None
    patch: Sequence[dict[str, Any]] = ()
    diff: Sequence[str] = ()

    @property
    def action(self) -> Action:
        if self.before is None:
            return "create"
        return "remove" if self.after is None else "edit"

    @property
    def destination(self) -> Path:
        return self.path if self.kind == "link" else Path(os.path.realpath(self.path))

    def is_current(self) -> bool:
        return read(self.path, self.kind) == self.before


def read(path: Path, kind: Kind) -> bytes | None:
    """Return what *path* holds, or None if it is missing. Where a link is expected, anything else reads as empty."""
    try:
        if kind != "link":
            return path.read_bytes()
        if stat.S_ISLNK(path.lstat().st_mode):
            return os.readlink(bytes(path))
        return b""
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Refusal(f"cannot read {path}: {error.strerror}", "Make it a file that you can read") from None


def read_settled(path: Path) -> bytes | None:
    """Read a JSON file. If it has just been emptied, first give whoever is writing it time to finish."""
    deadline = time.monotonic() + EMPTY_WAIT_S
    while True:
        content = read(path, "json")
        if content is None or content.strip():
            return content
        if time.monotonic() > deadline or _age_s(path) > EMPTY_WAIT_S:
            return content
        time.sleep(0.05)


def _age_s(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return 0


def missing_folders(path: Path) -> list[Path]:
    return [folder for folder in path.parents if not folder.exists()]


def require_writable(change: Change) -> None:
    """Refuse a read-only file or folder. The mode counts even for root, as it is how a user says "hands off"."""
    folder = change.destination.parents[len(missing_folders(change.destination))]
    needed = [folder]
    if change.kind != "link" and change.before is not None:
        needed.insert(0, change.destination)
    for path in needed:
        if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            what = "it" if path == change.path else str(path)
            raise Refusal(f"cannot write {change.path}: {what} is read-only", "Make it writable (chmod u+w)")


def write(change: Change) -> bool:
    """Carry out *change*, in one step if the file can be replaced.

    Return False, with nothing done, if the file is no longer as the plan found it.
    """
    destination = change.destination
    # One installer runs at a time, so the draft has a fixed name, and the next run clears what a killed one left.
    draft = destination.with_name(f".{destination.name}.belay-draft")
    draft.unlink(missing_ok=True)
    try:
        replaceable = change.after is not None and _write_draft(draft, change, change.after)
        if not change.is_current():
            return False
        if change.after is None:
            destination.unlink()
        elif not (replaceable and _replace(destination, draft)):
            _overwrite(destination, change.after)
        return True
    finally:
        draft.unlink(missing_ok=True)


def _write_draft(draft: Path, change: Change, content: bytes) -> bool:
    """Write *content* beside the destination. Return whether that draft can stand in for the file that is there."""
    draft.parent.mkdir(parents=True, exist_ok=True)
    if change.kind == "link":
        draft.symlink_to(os.fsdecode(content))
        return True
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        replaceable = _take_on_identity(draft, change.destination)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    return replaceable


def _take_on_identity(draft: Path, original: Path) -> bool:
    """Give *draft* the owner, mode and attributes of *original*. Return False if something would still be lost."""
    try:
        theirs = original.stat()
        ours = draft.stat()
        if (theirs.st_uid, theirs.st_gid) != (ours.st_uid, ours.st_gid):
            os.chown(draft, theirs.st_uid, theirs.st_gid)
        shutil.copystat(original, draft)
    except FileNotFoundError:
        return True
    except PermissionError:
        return False
    return theirs.st_nlink <= 1


def _replace(destination: Path, draft: Path) -> bool:
    """Rename *draft* to *destination*. Return False if that is a mount point, as a file shared with a container is."""
    try:
        draft.replace(destination)
    except OSError as error:
        if error.errno in (errno.EBUSY, errno.EXDEV):
            return False
        raise
    return True


def _overwrite(path: Path, content: bytes) -> None:
    """Write *content* over the old bytes, so that no reader ever finds the file empty."""
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())


@contextmanager
def claude_lock(path: Path) -> Iterator[None]:
    """Hold the lock that running sessions take before they rewrite *path*."""
    lock = path.with_name(f"{path.name}.lock")
    deadline = time.monotonic() + LOCK_WAIT_S
    while not _take(lock):
        if time.monotonic() > deadline:
            raise Refusal(f"cannot write {path}: another program holds {lock}", "Wait a moment or close Claude Code")
        time.sleep(0.05)
    try:
        yield
    finally:
        with suppress(FileNotFoundError):
            lock.rmdir()


def _take(lock: Path) -> bool:
    try:
        lock.mkdir(parents=True)
    except FileExistsError:
        if _age_s(lock) > LOCK_STALE_S:
            with suppress(FileNotFoundError):
                lock.rmdir()
        return False
    return True
