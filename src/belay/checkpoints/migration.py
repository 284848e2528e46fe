"""Turn what belay 0.1.0 saved at arming into a first checkpoint.

0.1.0 left a commit under refs/belay/ in the user's repository, a script that held the files' modes, a list of every
file's blob id, and copies of the protected files. Without a repository there is only the list and the copies.
"""

import hashlib
import json
import os
import re
import shlex
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from belay.checkpoints import git, kinds, layout, objects, repository
from belay.checkpoints.capture import blob_id
from belay.checkpoints.git import GitFailed
from belay.checkpoints.objects import Objects
from belay.checkpoints.records import Checkpoint, Content, File, LeftOut, lineage
from belay.checkpoints.writing import Writer

RECORD = "protected.json"
SCRIPT = "restore.sh"
_COPIES = "protected.bin"
_LISTING = "tree.json"
_CHMOD_START = "printf '%s\\0' "


class OldRecord(NamedTuple):
    folder: Path
    root: Path
    ref: str | None
    protected: dict[str, list[Any]]  # by path: role, stamp, digest, mode, offset, size
    written_at: float

    @property
    def undone_ref(self) -> str:
        """Where the restore script kept the work that it undid."""
        return f"{self.ref}-undone"


class Snapshot:
    """A commit in the user's repository, with its paths as seen from the project folder."""

    def __init__(self, root: Path, ref: str | None) -> None:
        self._root = root
        self._top = repository.top(root) or root
        self._git = git.in_project(self._top)
        self.files: dict[str, tuple[int, str]] = {}
        self.changed_since: set[str] = set()
        with suppress(GitFailed):
            if ref:
                self._load(ref)

    def _load(self, ref: str) -> None:
        changed = git.fields(self._git.run("diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", ref, "--"))
        self.changed_since = set(map(self._from_root, changed))
        for line in git.fields(self._git.run("ls-tree", "-r", "-z", ref)):
            details, _, path = line.partition("\t")
            mode, kind, blob = details.split()
            if kind == "blob":
                self.files[self._from_root(path)] = (int(mode, 8), blob)

    def read(self, path: str) -> Content | None:
        """Return a file as a checkout would write it."""
        if path not in self.files:
            return None
        mode, blob = self.files[path]
        if stat.S_ISLNK(mode):
            return Content(self._git.run("cat-file", "blob", blob), mode | 0o777)
        from_top = os.path.relpath(self._root / path, self._top)
        try:
            return Content(self._git.run("cat-file", "--filters", f"--path={from_top}", blob), mode)
        except GitFailed:
            return None

    def _from_root(self, path: str) -> str:
        return path if self._top == self._root else os.path.relpath(self._top / path, self._root)


def load(folder: Path) -> OldRecord | None:
    """Return what 0.1.0 recorded in a loop's *folder*, if anything."""
    try:
        fields = json.loads((folder / RECORD).read_bytes())
        written_at = (folder / RECORD).stat().st_mtime
        return OldRecord(folder, Path(fields["root"]), fields["ref"], fields["files"], written_at)
    except (OSError, ValueError, KeyError, TypeError):
        return None


def forget(folder: Path) -> None:
    """Take a loop's refs out of the user's repository, and delete what 0.1.0 recorded in its *folder*."""
    record = load(folder)
    if record and record.ref:
        for ref in (record.ref, record.undone_ref):
            with suppress(GitFailed):  # the repository may be gone
                git.in_project(record.root).run("update-ref", "-d", ref)
    for name in (SCRIPT, _COPIES, _LISTING, RECORD):
        (folder / name).unlink(missing_ok=True)


def as_armed(store: Objects, now: Checkpoint, record: OldRecord, snapshot: Snapshot, lock: int) -> str:
    """Write the checkpoint that arming would have taken, and return its id."""
    listing: dict[str, str] = {}
    with suppress(OSError, ValueError):
        listing = json.loads((record.folder / _LISTING).read_bytes())
    return _rewind(store, now, record, snapshot, listing, lock)


def as_undone(store: Objects, now: Checkpoint, record: OldRecord, snapshot: Snapshot, lock: int) -> str:
    """Write a checkpoint of the work that the restore script undid, and return its id."""
    return _rewind(store, now, record._replace(protected={}), snapshot, {}, lock)


def _rewind(
    store: Objects, now: Checkpoint, record: OldRecord, snapshot: Snapshot, listing: dict[str, str], lock: int
) -> str:
    """Write *now* again, with every file that has changed since *record* put back."""
    present = store.entries(now.id)
    known = {*listing, *snapshot.files, *record.protected}
    known = {path for path in known if not path.startswith("../") or path in now.included}
    folders = {f"{above}/" for path in known for above in lineage(path)[1:-1] if not path.startswith("../")}
    modes = _modes(record)
    lost = []
    with Writer(store.git, base=now.id, inherit=[lock]) as writer:
        for path, file in present.items():
            if path not in known and path not in folders and not _is_older(record, path, file):
                writer.drop(path, file)
        for path in folders - present.keys():
            writer.put(path, File(stat.S_IFDIR | 0o755, layout.EMPTY_BLOB, ignored=False), b"")
        for path in sorted(known):
            current = present.get(path)
            content = _protected_copy(record, path)
            if content is None and current and _is_unchanged(path, current, snapshot, listing):
                continue
            content = content or _with_mode(snapshot.read(path), modes.get(path))
            if current:
                writer.drop(path, current)
            if content:
                ignored = path not in listing and bool(current and current.ignored)
                writer.put(path, File(content.mode, blob_id(content.data), ignored), content.data)
            else:
                lost.append(LeftOut(path, "not-recorded"))
        lost += [LeftOut(path, "not-recorded") for path in _spared(record) if not kinds.is_rebuildable(path)]
        armed = now._replace(
            fingerprint=f"migrated-{record.written_at}",
            taken_at=record.written_at,
            left_out=tuple(sorted({*now.left_out, *lost})),
        )
        return writer.commit(objects.encode(armed))


def _is_older(record: OldRecord, path: str, file: File) -> bool:
    """Say whether a file that 0.1.0 did not record has been there, as it is, since arming."""
    if not (file.ignored or kinds.is_log(path) or path.endswith("/")):
        return False
    try:
        return (record.root / path).lstat().st_ctime <= record.written_at
    except OSError:
        return False


def _is_unchanged(path: str, current: File, snapshot: Snapshot, listing: dict[str, str]) -> bool:
    if path in snapshot.files:
        return path not in snapshot.changed_since
    return listing.get(path) == current.blob


def _protected_copy(record: OldRecord, path: str) -> Content | None:
    if path not in record.protected:
        return None
    _, _, digest, mode, offset, size = record.protected[path]
    with suppress(OSError), (record.folder / _COPIES).open("rb") as copies:
        copies.seek(offset)
        data = copies.read(max(size, 0))
        if hashlib.sha256(data).hexdigest() == digest:
            return Content(data, mode)
    return None


def _with_mode(content: Content | None, permissions: int | None) -> Content | None:
    return content._replace(mode=stat.S_IFREG | permissions) if content and permissions else content


def _script_lines(record: OldRecord, start: str) -> list[list[str]]:
    """Return the words of each line of the restore script that begins with *start*."""
    with suppress(OSError, ValueError):
        script = os.fsdecode((record.folder / SCRIPT).read_bytes())
        return [shlex.split(line) for line in script.split("\n") if line.startswith(start)]
    return []


def _in_project(record: OldRecord, from_top: str) -> str:
    return os.path.relpath((repository.top(record.root) or record.root) / from_top, record.root)


def _modes(record: OldRecord) -> dict[str, int]:
    """Read the lines `printf '%s\\0' FILE... | xargs -0 chmod MODE || true`."""
    lines = _script_lines(record, _CHMOD_START)
    return {_in_project(record, path): int(words[-3], 8) for words in lines for path in words[2:-7]}


def _spared(record: OldRecord) -> list[str]:
    """Read the line `git clean -dfq --exclude=/FILE...`: the files that existed and were not in the snapshot."""
    patterns = [word for words in _script_lines(record, "git clean ") for word in words[3:]]
    return [_in_project(record, re.sub(r"\\(.)", r"\1", word.removeprefix("--exclude=/"))) for word in patterns]
