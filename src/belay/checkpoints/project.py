"""One loop's checkpoints of its project. The gate imports this, so what needs git is imported when it is used."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from belay.checkpoints import kinds, limits, notes
from belay.checkpoints.records import (
    Change,
    Checkpoint,
    CheckpointError,
    Content,
    Coverage,
    Difference,
    File,
    FileStat,
    LeftOut,
    Line,
    Restored,
    contains,
    lineage,
)

if TYPE_CHECKING:
    from belay.checkpoints.migration import OldRecord
    from belay.checkpoints.objects import Objects

FIRST = "first"
BEST = "best"
STORE = "checkpoints"
_SAVES_NOTED = 50


class Checkpoints:
    """The checkpoints that the loop with the private *folder* keeps of the project at *root*.

    Paths are relative to *root* unless a method says otherwise. Where *new* is None, it means the project as it is now.
    """

    def __init__(self, folder: Path, root: Path) -> None:
        self.folder = folder.absolute() / STORE
        self._given_root = root

    @cached_property
    def root(self) -> Path:
        return Path(os.path.realpath(self._given_root))

    @cached_property
    def _store(self) -> "Objects":
        from belay.checkpoints.objects import Objects

        return Objects(self.folder)

    def begin(self) -> Checkpoint:
        """Take the checkpoint for arming, keep it as the first, and note what the user has not committed."""
        from belay.checkpoints import pruning, repository

        checkpoint = self.take()
        with self._writing():
            notes.write(self.folder, "uncommitted", {str(self.root): repository.status(self.root)})
            if not self.kept(FIRST):
                pruning.note_baseline(self._store)
            notes.write(self.folder, "saved", [])
            notes.write(self.folder, "kept", {FIRST: checkpoint.id})
        return checkpoint

    def migrate(self) -> str | None:
        """Make a first checkpoint from what belay 0.1.0 saved for this loop, and remove its refs and its script.

        Returns the first checkpoint, new or not, if there is one. It is safe to call again after an interruption.
        """
        loop_folder = self.folder.parent
        if self.kept(FIRST) and not (loop_folder / "protected.json").exists():
            return self.kept(FIRST)
        from belay.checkpoints import migration

        record = migration.load(loop_folder)
        if record and not self.kept(FIRST):
            Checkpoints(loop_folder, record.root)._adopt(record)
        migration.forget(loop_folder)
        return self.kept(FIRST)

    def _adopt(self, record: "OldRecord") -> None:
        from belay.checkpoints import migration, pruning

        armed = migration.Snapshot(self.root, record.ref)
        undone = migration.Snapshot(self.root, record.ref and record.undone_ref)
        self.include([*record.protected, *armed.changed_since, *undone.changed_since])
        now = self.take()
        with self._writing() as lock:
            if self.kept(FIRST):  # another process got here first
                return
            labels = {FIRST: migration.as_armed(self._store, now, record, armed, lock)}
            if undone.files:
                labels[notes.UNDONE] = migration.as_undone(self._store, now, record, undone, lock)
            pruning.note_baseline(self._store)
            notes.write(self.folder, "kept", labels)

    def prune(self, *, room: int | None = None) -> None:
        """Drop the oldest checkpoints that are not kept, until the rest fit in *room* bytes or the usual limit."""
        from belay.checkpoints import pruning

        if self.folder.exists():
            with self._writing():
                pruning.prune(self._store, room=limits.HISTORY_BYTES if room is None else room)

    def take(self) -> Checkpoint:
        """Take a checkpoint. If nothing has changed since the last one, return that."""
        from belay.checkpoints import taking

        taking.check_root(self.root)
        with self._writing() as lock:
            return taking.take(self._store, self.root, lock)

    def fingerprint(self) -> str:
        """Return the fingerprint that a checkpoint would have now, without taking one."""
        from belay.checkpoints import taking

        taking.check_root(self.root)
        with self._writing():
            return taking.fingerprint(self._store, self.root)

    def include(self, paths: Iterable[str]) -> None:
        """Hold the files among *paths* that lie above the project folder, in every checkpoint from now on."""
        private = kinds.credentials()
        above = {
            path
            for path in map(os.path.normpath, paths)
            if path.startswith("../")
            and not any(contains(each, os.path.realpath(self.root / path)) for each in private)
        }
        with self._writing():
            notes.write(self.folder, "included", sorted(above.union(notes.read(self.folder, "included", []))))

    def get(self, checkpoint: str) -> Checkpoint:
        return self._store.checkpoint(checkpoint)

    def ids(self) -> list[str]:
        """Return the checkpoints that have not been pruned, oldest first."""
        return list(self._store.refs())

    def size(self) -> int:
        """Return the bytes that the checkpoints take."""
        with suppress(OSError):
            return sum(entry.stat().st_size for entry in os.scandir(self.folder / "git/objects/pack"))
        return 0

    def last_holding(self, path: str) -> str | None:
        """Return the newest checkpoint that holds the file or folder at *path*."""
        return self._store.last_holding(path)

    def files(self, checkpoint: str) -> dict[str, File]:
        return {path: file for path, file in self._store.entries(checkpoint).items() if not path.endswith("/")}

    def read(self, checkpoint: str, path: str) -> Content | None:
        """Return a file as it was, or None if the checkpoint does not hold it."""
        return self.read_many(checkpoint, [path]).get(path)

    def read_many(self, checkpoint: str, paths: Collection[str]) -> dict[str, Content]:
        """Return those of the files at *paths* that the checkpoint holds."""
        if not paths:
            return {}
        entries = self._store.entries(checkpoint, paths)
        files = {path: entries[path] for path in paths if path in entries}
        blobs = self._store.blobs(file.blob for file in files.values())
        return {path: Content(data, files[path].mode) for path, data in zip(files, blobs, strict=True)}

    def changes(self, old: str, new: str | None = None) -> list[Change]:
        return [Change(each.path, each.kind, each.ignored) for each in self._differences(old, new)]

    def added_lines(self, old: str, new: str | None = None) -> dict[str, list[Line]]:
        from belay.checkpoints import diffs

        return diffs.added_lines(self._store, self._differences(old, new))

    def patch(self, old: str, new: str | None = None) -> str:
        return self.exact_patch(old, new).decode(errors="replace")

    def exact_patch(self, old: str, new: str | None = None) -> bytes:
        """Return the unified diff in whatever encodings the files have."""
        from belay.checkpoints import diffs

        return diffs.patch(self._store, self._differences(old, new))

    def diffstat(self, old: str, new: str | None = None) -> list[FileStat]:
        from belay.checkpoints import diffs

        return diffs.diffstat(self._store, self._differences(old, new))

    def restore(self, checkpoint: str, paths: Sequence[str] | None = None) -> Restored:
        """Put back the named files and folders, or else all that are not ignored. Takes a checkpoint first."""
        from belay.checkpoints import restoring

        target = self.get(checkpoint)
        now = self.take()
        with self._writing():
            return restoring.restore(self._store, self.root, now=now, target=target, paths=paths)

    def write_back(self, checkpoint: str, paths: Collection[str]) -> None:
        """Make exactly these files what they were, removing any that is not held. Takes no checkpoint first."""
        from belay.checkpoints import restoring

        try:
            if paths:
                restoring.write_back(self._store, self.root, checkpoint, paths)
        except OSError as error:
            raise CheckpointError(
                f"cannot put files back in {self.root}: {error}. The checkpoint still holds them. "
                "Put that right, then try again."
            ) from error

    def keep(self, label: str, checkpoint: str) -> None:
        """Spare *checkpoint* from pruning, in place of any other with this *label*."""
        with self._writing():
            notes.keep(self.folder, label, checkpoint)

    def kept(self, label: str) -> str | None:
        return self._labels().get(label)

    def release(self, label: str) -> None:
        with self._writing():
            labels = self._labels()
            labels.pop(label, None)
            notes.write(self.folder, "kept", labels)

    def coverage(self, path: str | Path) -> Coverage:
        """Say what would become of the file or folder at the absolute *path*, going by the newest checkpoint."""
        relative = self._relative(path)
        latest = notes.read(self.folder, "latest", None)
        if relative is None or latest is None or _overlapping(relative, latest["left_out"]):
            return "unheld"
        if kinds.is_rebuildable(relative) or any(contains(each, relative) for each in latest["rebuildable"]):
            return "rebuildable"
        return "held"

    def had_uncommitted_work(self, path: str | Path) -> bool:
        """Say whether the absolute *path* held work at arming that the user had not committed. Unsure means yes."""
        relative = self._relative(path)
        by_root = notes.read(self.folder, "uncommitted", None)
        if relative is None or by_root is None:
            return True
        uncommitted = by_root.get(str(self.root), [])  # a worktree that was entered later had none
        return uncommitted is None or any(contains(each, relative) or contains(relative, each) for each in uncommitted)

    def untracked_at_arming(self) -> set[str] | None:
        """Return the files and folders that git neither tracked nor ignored, or None if there was no repository."""
        status = notes.read(self.folder, "uncommitted", {}).get(str(self.root))
        if status is None:
            return None
        return {path.removesuffix("/") for path, is_untracked in status.items() if is_untracked}

    def save(self, paths: Iterable[str | Path]) -> list[LeftOut]:
        """Save what is now at the absolute *paths*, and return whatever of it is neither held nor rebuildable."""
        checkpoint = self.take()
        unsaved = []
        saved = {}
        for path in paths:
            relative = self._relative(path)
            if relative is None:
                unsaved.append(LeftOut(str(path), "outside"))
            else:
                unsaved += _overlapping(relative, checkpoint.left_out)
                saved[relative] = checkpoint.id
        with self._writing():
            earlier = [pair for pair in notes.read(self.folder, "saved", []) if pair[0] not in saved]
            notes.write(self.folder, "saved", [*earlier, *saved.items()][-_SAVES_NOTED:])
        with suppress(CheckpointError):  # the files are saved, even if there is no room to pack them
            self.prune()
        return sorted(set(unsaved))

    def saved_and_gone(self) -> dict[str, str]:
        """Map each ignored file that `save` was asked for, and that has since gone, to the checkpoint that has it."""
        held = self.ids()
        gone: dict[str, str] = {}
        for saved, checkpoint in notes.read(self.folder, "saved", []):
            if checkpoint in held and not os.path.lexists(self.root / saved):
                entries = self._store.entries(checkpoint, [saved])
                gone |= {path: checkpoint for path, file in entries.items() if file.ignored and not path.endswith("/")}
        return gone

    def _labels(self) -> dict[str, str]:
        return dict(notes.read(self.folder, "kept", {}))

    def _relative(self, path: str | Path) -> str | None:
        """Return *path* from the project folder, or None if it lies outside. A link at its end is not followed."""
        parent, name = os.path.split(path)
        real = os.path.normpath(os.path.join(os.path.realpath(self.root / parent), name))
        root = str(self.root)
        return real[len(root) + 1 :] if contains(root, real) else None

    def _differences(self, old: str, new: str | None) -> list[Difference]:
        """Return the files that differ. One that has only outgrown the limits is not taken to be gone."""
        before, after = self.get(old), self.get(new) if new else self.take()
        unseen_before, unseen_after = before.unseen(), after.unseen()
        return [
            each
            for each in self._store.differences(before, after)
            if not each.path.endswith("/")
            and (each.new or unseen_after.isdisjoint(lineage(each.path)))
            and (each.old or unseen_before.isdisjoint(lineage(each.path)))
        ]

    @contextmanager
    def _writing(self) -> Iterator[int]:
        from belay.checkpoints.git import GitFailed

        try:
            with self._store.locked() as lock:
                yield lock
        except (OSError, GitFailed) as error:
            cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
            raise CheckpointError(
                f"cannot save a checkpoint of {self.root} in {self.folder}: {cause}. Earlier checkpoints are intact. "
                "Make room or fix the permissions there, or point BELAY_DIR at another disk, then try again."
            ) from error


def _overlapping(path: str, left_out: Iterable[LeftOut]) -> list[LeftOut]:
    return [LeftOut(*each) for each in left_out if contains(each[0], path) or contains(path, each[0])]
