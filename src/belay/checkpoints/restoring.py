"""Make a project's files what they were in a checkpoint, destroying nothing that is not held."""

import errno
import os
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from belay.checkpoints import databases, notes
from belay.checkpoints.objects import Objects
from belay.checkpoints.records import (
    Checkpoint,
    Content,
    Difference,
    LeftOut,
    NotHeld,
    Reason,
    Restored,
    contains,
    lineage,
)

_DRAFT = ".belay-restoring"
_REASONS: dict[int | None, Reason] = {
    errno.ENOTEMPTY: "not-empty",
    errno.EEXIST: "in-the-way",
    errno.ENOTDIR: "in-the-way",
    errno.EISDIR: "in-the-way",
}


def restore(
    store: Objects, root: Path, *, now: Checkpoint, target: Checkpoint, paths: Sequence[str] | None
) -> Restored:
    """Go from *now* to *target*: for the named *paths*, or else for every file that is not ignored."""
    differences = store.differences(now, target)
    ignored_and_named = None
    if paths is not None:
        ignored_and_named = _ignored_among(store, [now, target], paths)
        named = {path.removesuffix("/") for path in paths}
        differences = [each for each in differences if not named.isdisjoint(lineage(each.path))]
    unknown = _unknown_to(target)
    result = Restored(now.id, [], [], [])
    steps = []
    for difference in differences:
        reason = _reason_to_leave(difference, unknown, ignored_and_named)
        if reason is None:
            steps.append(difference)
        elif not difference.path.endswith("/"):
            result.left.append(LeftOut(difference.path, reason))
    if steps:
        notes.keep(store.folder, notes.UNDONE, now.id)
    _apply(store, root, steps, result)
    result.left.extend(each for each in target.left_out if _is_worth_naming(each, paths))
    return result._replace(
        written=sorted(result.written), removed=sorted(result.removed), left=sorted(set(result.left))
    )


def write_back(store: Objects, root: Path, name: str, paths: Collection[str]) -> None:
    """Make exactly the files at *paths* what they are in the checkpoint *name*, whatever they hold now."""
    held = store.entries(name, paths)
    present = [path for path in paths if path in held]
    for path in set(paths).difference(present):
        with suppress(FileNotFoundError, NotADirectoryError):
            _remove(root, path)
    for path, data in zip(present, store.blobs(held[path].blob for path in present), strict=True):
        _write(root, path, Content(data, held[path].mode))


def _ignored_among(store: Objects, checkpoints: Sequence[Checkpoint], paths: Sequence[str]) -> set[str]:
    """Return those of the *paths* that are themselves ignored. Refuse one that none of the *checkpoints* knows."""
    entries = [entry for each in checkpoints for entry in store.entries(each.id, paths).items()]
    known = {above for path, _ in entries for above in lineage(path)}
    left_out = [left.path for each in checkpoints for left in each.left_out]
    named = {path.removesuffix("/") for path in paths}
    for path in sorted(named - known):
        if not any(contains(each, path) for each in left_out):
            raise NotHeld(path)
    return named.intersection(path.removesuffix("/") for path, file in entries if file.ignored)


def _unknown_to(target: Checkpoint) -> dict[str, Reason]:
    """Return the paths that existed when *target* was taken, and that it does not hold."""
    unknown: dict[str, Reason] = {path.removesuffix("/"): "ignored" for path in target.rebuildable}
    return unknown | {each.path.removesuffix("/"): each.reason for each in target.left_out}


def _reason_to_leave(
    difference: Difference, unknown: dict[str, Reason], ignored_and_named: set[str] | None
) -> Reason | None:
    """Say why a file must stay as it is. *ignored_and_named* is None when all files are being restored."""
    if difference.new is None:
        for above in lineage(difference.path):
            if above in unknown:
                return unknown[above]
    if ignored_and_named is None:
        if difference.path.startswith("../"):
            return "outside"
        return "ignored" if difference.ignored else None
    would_replace = difference.ignored and difference.old is not None
    return "ignored" if would_replace and ignored_and_named.isdisjoint(lineage(difference.path)) else None


def _is_worth_naming(left_out: LeftOut, paths: Sequence[str] | None) -> bool:
    if paths is None:
        return left_out.did_not_fit
    return any(contains(path, left_out.path) or contains(left_out.path, path) for path in paths)


def _apply(store: Objects, root: Path, steps: list[Difference], result: Restored) -> None:
    """Remove from the bottom up, write from the top down, and set the folders' modes last."""
    for step in reversed(steps):
        if step.new is None:
            with _noting_failure(step.path, result):
                _remove(root, step.path)
                result.removed.append(step.path)
    wanted = [(step, step.new) for step in steps if step.new]
    for (step, file), data in zip(wanted, store.blobs(file.blob for _, file in wanted), strict=True):
        with _noting_failure(step.path, result):
            if step.path.endswith("/"):
                _make_folders(root, step.path, mode=0o700)
            elif step.old is None and os.path.lexists(root / step.path):
                raise FileExistsError(errno.EEXIST, step.path)
            else:
                _write(root, step.path, Content(data, file.mode))
            result.written.append(step.path)
    written = set(result.written)
    for step, file in reversed(wanted):
        if step.path.endswith("/") and step.path in written:
            with _noting_failure(step.path, result):
                os.chmod(root / step.path, stat.S_IMODE(file.mode))


@contextmanager
def _noting_failure(path: str, result: Restored) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        result.left.append(LeftOut(path, _REASONS.get(error.errno, "unwritable")))


def _remove(root: Path, path: str) -> None:
    place = root / path
    if os.path.realpath(place.parent) != os.path.normpath(place.parent):
        raise NotADirectoryError(errno.ENOTDIR, path)
    with _writable(place.parent):
        if path.endswith("/"):
            place.rmdir()
            return
        if databases.is_database(str(place)):
            _remove_sidecars(place)
        place.unlink()


def _write(root: Path, path: str, content: Content) -> None:
    """Replace a file in one step, so that it is never half written and a link in its place is not followed."""
    _make_folders(root, os.path.dirname(path), mode=0o777)
    place = root / path
    draft = place.with_name(_DRAFT)
    with _writable(place.parent):
        draft.unlink(missing_ok=True)
        try:
            _create(draft, content)
            if content.data.startswith(databases.HEADER):
                _remove_sidecars(place)
            draft.replace(place)
        finally:
            draft.unlink(missing_ok=True)


def _create(place: Path, content: Content) -> None:
    if stat.S_ISLNK(content.mode):
        place.symlink_to(os.fsdecode(content.data))
        return
    with open(os.open(place, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(content.data)
    place.chmod(stat.S_IMODE(content.mode))


def _make_folders(root: Path, path: str, *, mode: int) -> None:
    """Create the folder at *path* and those above it, refusing to pass through a link."""
    for above in lineage(path)[1:]:
        place = root / above
        if not os.path.lexists(place):
            with _writable(place.parent):
                place.mkdir(mode)
        elif not stat.S_ISDIR(place.lstat().st_mode):
            raise NotADirectoryError(errno.ENOTDIR, above)


def _remove_sidecars(database: Path) -> None:
    """Remove a database's journal, which would corrupt any other version of it."""
    for ending in databases.SIDECARS:
        Path(f"{database}{ending}").unlink(missing_ok=True)


@contextmanager
def _writable(folder: Path) -> Iterator[None]:
    """Let the owner write in a read-only *folder* for a moment."""
    mode = stat.S_IMODE(folder.stat().st_mode)
    if mode & stat.S_IWUSR:
        yield
        return
    folder.chmod(mode | stat.S_IWUSR)
    try:
        yield
    finally:
        folder.chmod(mode)
