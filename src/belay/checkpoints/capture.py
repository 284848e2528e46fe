"""Read the files that changed since the last checkpoint, and hand them to the next."""

import hashlib
import marshal
import os
import stat
import time
from pathlib import Path
from typing import NamedTuple, Protocol

from belay.checkpoints import databases, kinds, layout
from belay.checkpoints.listing import stamp
from belay.checkpoints.records import Content, File, LeftOut, Reason
from belay.checkpoints.survey import Folder, Survey

# A file could change again within one tick of the file system's clock, and keep its stamp.
_FINE_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2_000_000_000
_UNSETTLED = 0
_ITSELF = ""  # the name under which a folder lists itself

_Entry = tuple[int, int, str, bool]  # the stamp, then the fields of a File
_Entries = dict[str, _Entry]


class Sink(Protocol):
    wants_only_work: bool

    def put(self, path: str, file: File, data: bytes) -> None: ...

    def drop(self, path: str, file: File) -> None: ...


class Seen(NamedTuple):
    """What a checkpoint holds of one folder."""

    signature: bytes  # while the folder gives the same one, none of its files need be read
    entries: bytes  # packed, since most are never looked at again
    work_digest: bytes
    left_out: list[tuple[str, Reason]]


class Captured(NamedTuple):
    folders: dict[str, Seen]
    fingerprint: str
    left_out: list[LeftOut]


class Discard:
    """The sink for a look that saves nothing."""

    wants_only_work = True

    def put(self, path: str, file: File, data: bytes) -> None:
        pass

    def drop(self, path: str, file: File) -> None:
        pass


def capture(root: Path, found: Survey, known: dict[str, Seen], sink: Sink, *, scratch: Path) -> Captured:
    """Tell *sink* how the surveyed files differ from the *known* ones."""
    reader = _Reader(root, sink, found.file_limit, scratch)
    folders = {}
    for folder in found.folders:
        prefix = folder.place.prefix
        seen = known.get(prefix)
        signature = _signature(folder, found.file_limit)
        if seen is None or seen.signature != signature:
            seen = reader.read_folder(folder, signature, _unpack(seen))
        folders[prefix] = seen
    for prefix in known.keys() - folders.keys():
        for name, entry in _unpack(known[prefix]).items():
            sink.drop(prefix + name, File(*entry[1:]))
    fingerprint = hashlib.sha256(b"".join(seen.work_digest for seen in folders.values())).hexdigest()
    left_out = [LeftOut(*each) for seen in folders.values() for each in seen.left_out]
    return Captured(folders, fingerprint, sorted(found.left_out + left_out))


def blob_id(data: bytes) -> str:
    digest = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def _signature(folder: Folder, file_limit: int) -> bytes:
    listing = folder.listing
    choices = (folder.place[1:], listing.mode, file_limit, sorted(folder.ignored_files), sorted(folder.skipped_files))
    text = "/".join(listing.files) + repr(choices)
    return hashlib.sha1(os.fsencode(text) + listing.stamps.tobytes(), usedforsecurity=False).digest()


def _unpack(seen: Seen | None) -> _Entries:
    entries: _Entries = marshal.loads(seen.entries) if seen else {}
    return entries


class _Reader:
    def __init__(self, root: Path, sink: Sink, file_limit: int, scratch: Path) -> None:
        self._root = str(root)
        self._sink = sink
        self._file_limit = file_limit
        self._scratch = scratch

    def read_folder(self, folder: Folder, signature: bytes, old: _Entries) -> Seen:
        prefix = folder.place.prefix
        new: _Entries = {}
        left_out: list[tuple[str, Reason]] = []
        work = []
        for name, (listed_stamp, size) in self._wanted(folder).items():
            path = prefix + name
            is_work = folder.place.is_work and name not in folder.ignored_files and not kinds.is_log(path)
            if self._sink.wants_only_work and not is_work:
                continue
            ignored = folder.place.ignored or name in folder.ignored_files
            identity = f"{listed_stamp}"
            try:
                if size > self._file_limit:
                    left_out.append((path, "too-large"))
                elif entry := self._read_file(path, listed_stamp, ignored, old.get(name)):
                    new[name] = entry
                    identity = f"{entry[1]} {entry[2]}"
                else:
                    continue
            except _Unreadable:
                left_out.append((path, "unreadable"))
                signature = b""
            if is_work:
                work.append(f"{path}\0{identity}\0")
        if any(entry[0] == _UNSETTLED for entry in new.values()):
            signature = b""
        self._note_folder(folder, old, new)
        for name in old.keys() - new.keys():
            self._sink.drop(prefix + name, File(*old[name][1:]))
        digest = hashlib.sha256(os.fsencode("".join(sorted(work)))).digest() if work else b""
        return Seen(signature, marshal.dumps(new), digest, left_out)

    def _wanted(self, folder: Folder) -> dict[str, tuple[int, int]]:
        """Return the stamp and size of each file to hold. A database stands for its journal too."""
        listing = folder.listing
        wanted = dict(zip(listing.files, zip(listing.stamps, listing.sizes, strict=True), strict=True))
        for name in [name for name in wanted if name.endswith(databases.SIDECARS)]:
            owner = name.rpartition("-")[0]
            if owner in wanted and databases.is_database(f"{self._root}/{folder.place.prefix}{owner}"):
                sidecar_stamp, sidecar_size = wanted.pop(name)
                if name.endswith(databases.JOURNALS) and sidecar_size:
                    owner_stamp, owner_size = wanted[owner]
                    wanted[owner] = (hash((owner_stamp, sidecar_stamp)), max(owner_size, sidecar_size))
        for name in folder.skipped_files:
            wanted.pop(name, None)
        return wanted

    def _read_file(self, path: str, listed_stamp: int, ignored: bool, old: _Entry | None) -> _Entry | None:
        """Return the entry for a file, saving it if it changed. Return None if it has gone or has no content."""
        if old and old[0] == listed_stamp and old[3] == ignored:
            return old
        try:
            found = _read(f"{self._root}/{path}", self._scratch)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise _Unreadable from error
        if found is None:
            return None
        content, is_settled = found
        file = File(content.mode, blob_id(content.data), ignored)
        self._replace(path, File(*old[1:]) if old else None, file, content.data)
        return (listed_stamp if is_settled else _UNSETTLED, *file)

    def _note_folder(self, folder: Folder, old: _Entries, new: _Entries) -> None:
        prefix = folder.place.prefix
        if prefix and not prefix.startswith("../"):
            file = File(folder.listing.mode, layout.EMPTY_BLOB, folder.place.ignored)
            self._replace(prefix, File(*old[_ITSELF][1:]) if _ITSELF in old else None, file, b"")
            new[_ITSELF] = (1, *file)

    def _replace(self, path: str, old: File | None, new: File, data: bytes) -> None:
        if old == new:
            return
        if old:
            self._sink.drop(path, old)
        self._sink.put(path, new, data)


class _Unreadable(Exception):
    """A file is there, and cannot be copied."""


def _read(path: str, scratch: Path) -> tuple[Content, bool] | None:
    """Return a file or link, and whether its stamp can be trusted. Return None for a pipe, socket or device."""
    status = os.lstat(path)
    if stat.S_ISLNK(status.st_mode):
        return Content(os.fsencode(os.readlink(path)), status.st_mode), _is_settled(status)
    if not stat.S_ISREG(status.st_mode):
        return None
    is_settled = _is_settled(status)
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        data = os.read(descriptor, status.st_size)
        while len(data) < status.st_size and (more := os.read(descriptor, status.st_size - len(data))):
            data += more
    finally:
        os.close(descriptor)
    if data.startswith(databases.HEADER) and (databases.has_journal(path) or stamp(os.lstat(path)) != stamp(status)):
        is_settled = all(map(_is_settled, databases.statuses(path).values()))
        data = databases.consistent_copy(path, scratch=scratch)
    return Content(data, status.st_mode), is_settled


def _is_settled(status: os.stat_result) -> bool:
    tick = _FINE_TICK_NS if status.st_ctime_ns % 1_000_000_000 else _COARSE_TICK_NS
    return status.st_ctime_ns < time.time_ns() - tick
