"""Read and replace the user's files and links. Each write is one step, and keeps a file's link, mode and owner."""

import os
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

Kind = Literal["json", "file", "link"]


class Change(NamedTuple):
    """What *path* holds and what it should hold. None is no file, and a link holds its target."""

    path: Path
    kind: Kind
    before: bytes | None
    after: bytes | None
    patch: Sequence[dict[str, Any]] = ()
    diff: Sequence[str] = ()

    @property
    def action(self) -> str:
        return "create" if self.before is None else "remove" if self.after is None else "edit"

    @property
    def destination(self) -> Path:
        return self.path if self.kind == "link" else Path(os.path.realpath(self.path))

    def is_current(self) -> bool:
        return read(self.path, self.kind) == self.before


def read(path: Path, kind: Kind) -> bytes | None:
    try:
        if kind != "link":
            return path.read_bytes()
        return os.readlink(bytes(path)) if stat.S_ISLNK(path.lstat().st_mode) else b""
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Refusal(f"cannot read {path}: {error.strerror}", "Make it a file that you can read") from None


def missing_folders(path: Path) -> list[Path]:
    return [folder for folder in path.parents if not folder.exists()]


def require_writable(change: Change) -> None:
    """Refuse a read-only file or folder. The mode counts even for root, as it is how a user says "hands off"."""
    folder = change.destination.parents[len(missing_folders(change.destination))]
    existing = [change.destination] if change.kind != "link" and change.before is not None else []
    for path in [*existing, folder]:
        if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            what = "it" if path == change.path else str(path)
            raise Refusal(f"cannot write {change.path}: {what} is read-only", "Make it writable (chmod u+w)")


def write(change: Change) -> bool:
    """Carry out *change*. Return False, with nothing done, if the file is no longer as the plan found it."""
    destination = change.destination
    # One installer runs at a time, so the draft has a fixed name, and the next run clears what a killed one left.
    draft = destination.with_name(f".{destination.name}.belay-draft")
    draft.unlink(missing_ok=True)
    try:
        if change.after is not None:
            destination.parent.mkdir(parents=True, exist_ok=True)
            _write_draft(draft, change, change.after)
        if not change.is_current():
            return False
        if change.after is None:
            destination.unlink()
        else:
            draft.replace(destination)
        return True
    finally:
        draft.unlink(missing_ok=True)


def _write_draft(draft: Path, change: Change, content: bytes) -> None:
    if change.kind == "link":
        draft.symlink_to(os.fsdecode(content))
        return
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(content)
        file.flush()
        with suppress(FileNotFoundError):
            old, new = change.destination.stat(), draft.stat()
            if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
            os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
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
        with suppress(FileNotFoundError):
            if time.time() - lock.stat().st_mtime > LOCK_STALE_S:
                lock.rmdir()
        return False
    return True
