"""Take a checkpoint, reading only the files whose status changed since the last one."""

import marshal
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from belay.checkpoints import kinds, notes, objects, repository
from belay.checkpoints.capture import Captured, Discard, Seen, Sink, capture
from belay.checkpoints.git import GitFailed
from belay.checkpoints.objects import Objects
from belay.checkpoints.records import Checkpoint, CheckpointError, contains
from belay.checkpoints.survey import Survey, survey
from belay.checkpoints.writing import Writer

_INDEX = "index"


class _Index(NamedTuple):
    """The last checkpoint, and the status of each file in it. Losing this costs one full read."""

    checkpoint: Checkpoint | None
    folders: dict[str, Seen]


def take(store: Objects, root: Path, lock: int) -> Checkpoint:
    """Take a checkpoint of *root*, or return the last one if nothing has changed. The caller holds the *lock*."""
    index = _load_index(store, root)
    try:
        return _take_after(index, store, root, lock)
    except GitFailed:
        if index.checkpoint is None or index.checkpoint.id in store.refs():
            raise
    return _take_after(_Index(None, {}), store, root, lock)


def fingerprint(store: Objects, root: Path) -> str:
    return _scan(store, root, _load_index(store, root), Discard())[1].fingerprint


def check_root(root: Path) -> None:
    """Refuse a folder that is gone, or that is not one project."""
    if not root.is_dir():
        raise CheckpointError(
            f"the project folder {root} is gone. Its checkpoints are safe. "
            "If you moved it, move it back or arm a loop in its new place."
        )
    if contains(str(root), os.path.realpath(Path.home())):
        raise CheckpointError(
            f"{root} holds your whole home folder, which is too much to checkpoint and has your credentials in it. "
            "Nothing was saved. Change to the project's own folder, and arm the loop there."
        )
    if any(contains(private, str(root)) for private in kinds.credentials()):
        raise CheckpointError(
            f"{root} holds your credentials, which belay never copies. "
            "Nothing was saved. Arm the loop in another folder."
        )


def _take_after(index: _Index, store: Objects, root: Path, lock: int) -> Checkpoint:
    last = index.checkpoint
    with Writer(store.git, base=last.id if last else None, inherit=[lock]) as writer:
        checkpoint, captured = _look(store, root, index, writer)
        if last and not writer.has_changes and checkpoint._replace(id=last.id, taken_at=last.taken_at) == last:
            checkpoint = last
        else:
            checkpoint = checkpoint._replace(id=writer.commit(objects.encode(checkpoint)))
    if checkpoint != last or captured.folders != index.folders:
        notes.write(store.folder, "latest", checkpoint._asdict())
        _save_index(store, checkpoint, captured.folders)
    return checkpoint


def _look(store: Objects, root: Path, index: _Index, sink: Sink) -> tuple[Checkpoint, Captured]:
    """Describe the project as it is now, in a checkpoint that has no id yet."""
    branch, head = repository.position(root)
    found, captured = _scan(store, root, index, sink)
    checkpoint = Checkpoint(
        id="",
        fingerprint=captured.fingerprint,
        root=str(root),
        branch=branch,
        head=head,
        taken_at=time.time(),
        left_out=tuple(captured.left_out),
        rebuildable=tuple(found.rebuildable),
        included=tuple(_included(store)),
    )
    return checkpoint, captured


def _scan(store: Objects, root: Path, index: _Index, sink: Sink) -> tuple[Survey, Captured]:
    found = survey(root, private=store.git, expected=index.folders, included=_included(store))
    return found, capture(root, found, index.folders, sink, scratch=store.folder)


def _included(store: Objects) -> list[str]:
    return list(notes.read(store.folder, "included", []))


def _load_index(store: Objects, root: Path) -> _Index:
    with suppress(OSError, ValueError, EOFError, TypeError):
        data = memoryview((store.folder / _INDEX).read_bytes())
        if zlib.crc32(data[4:]).to_bytes(4) == data[:4]:
            name, message, folders = marshal.loads(data[4:])
            checkpoint = objects.decode(name, message)
            if checkpoint.root == str(root):
                return _Index(checkpoint, {prefix: Seen._make(seen) for prefix, seen in folders.items()})
    return _Index(None, {})


def _save_index(store: Objects, checkpoint: Checkpoint, folders: dict[str, Seen]) -> None:
    plain = {prefix: tuple(seen) for prefix, seen in folders.items()}
    data = marshal.dumps((checkpoint.id, objects.encode(checkpoint), plain))
    # Written in place, since a rename would wait for the disk. The checksum shows a write that was cut short.
    with suppress(OSError), open(os.open(store.folder / _INDEX, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.writelines([zlib.crc32(data).to_bytes(4), data])
        file.truncate()
