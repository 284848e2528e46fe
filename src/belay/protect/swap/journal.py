"""The moves of one swap, out and back. The way back can be started again from any point of either."""

import hashlib
import json
import os
import shutil
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from belay.base.errors import BelayError
from belay.base.paths import write_private
from belay.protect.swap import moves

_JOURNAL = "journal.json"


class StandIn(NamedTuple):
    data: bytes  # for a link, its target
    mode: int


class Entry(NamedTuple):
    path: str  # from the root
    existed: bool  # the project has something of its own there
    stand_in: str | None  # its digest; None if the path is only hidden


class Journal(NamedTuple):
    root: str
    keep_in: str
    entries: list[Entry]
    new_folders: list[str]  # made for stand-ins, parents first


class _Names(NamedTuple):
    """Every name that one entry's files can have. Those beside the path last only for the length of a move."""

    path: Path
    held: Path  # the project's own file, in the journal's folder
    waiting: Path  # the stand-in, in the journal's folder
    own: Path  # the project's own file, beside the path
    other: Path  # the stand-in or whatever took its place, beside the path


def swap_in(folder: Path, root: Path, files: Mapping[str, StandIn | None], keep_in: Path) -> None:
    """Write a journal in *folder*, and make the swap. The caller follows it back, even if this raises."""
    try:
        journal = _plan(root.resolve(), files, keep_in)
        folder.mkdir(0o700)
        slots = list(_slots(folder, journal))
        for entry, names in slots:
            if stand_in := files.get(entry.path):
                _write(names.waiting, stand_in)
        write_private(folder / _JOURNAL, json.dumps(journal._asdict()))
        moves.sync(folder / _JOURNAL)
        moves.sync(folder)
        _put_in(journal, slots)
    except OSError as error:
        raise BelayError(f"cannot put the recorded files in place: {error}") from error


def follow_back(folder: Path) -> None:
    """Bring back the project's files, if *folder* has a journal, and then remove it."""
    try:
        if (folder / _JOURNAL).exists():
            _bring_back(folder, _load(folder))
            (folder / _JOURNAL).unlink()
        moves.remove(folder)
    except (OSError, ValueError) as error:
        raise BelayError(
            f"cannot bring back files that were set aside for a run of the checks: {error}. They are safe in "
            f"{folder}. Put that right, then run any belay command, which brings them back."
        ) from error


def _load(folder: Path) -> Journal:
    journal = Journal(**json.loads((folder / _JOURNAL).read_bytes()))
    return journal._replace(entries=[Entry(*entry) for entry in journal.entries])


def _plan(root: Path, files: Mapping[str, StandIn | None], keep_in: Path) -> Journal:
    """A file or link where a stand-in needs a folder is set aside too, so that nothing is written through it."""
    parents = {parent for path, stand_in in files.items() if stand_in for parent in Path(path).parents}
    new_folders = sorted(str(parent) for parent in parents if not _is_plain_folder(root / parent))
    paths = {*files, *new_folders}
    entries = []
    for path in sorted(paths):
        stand_in = files.get(path)
        goes_with_parent = any(str(parent) in paths for parent in Path(path).parents)
        existed = not goes_with_parent and os.path.lexists(root / path)
        if existed or stand_in:
            entries.append(Entry(path, existed, _digest_of(stand_in.data) if stand_in else None))
    return Journal(str(root), str(keep_in), entries, new_folders)


def _slots(folder: Path, journal: Journal) -> Iterator[tuple[Entry, _Names]]:
    for number, entry in enumerate(journal.entries):
        path = Path(os.path.normpath(Path(journal.root, entry.path)))
        beside = f".belay-{folder.name}-{number}"
        in_folder = (folder / f"{number}.held", folder / f"{number}.waiting")
        yield entry, _Names(path, *in_folder, path.with_name(f"{beside}.own"), path.with_name(f"{beside}.other"))


def _put_in(journal: Journal, slots: list[tuple[Entry, _Names]]) -> None:
    _outlast([names.path for entry, names in slots if entry.existed and entry.stand_in])
    for entry, names in slots:
        if entry.existed:
            names.path.rename(names.own)
            moves.carry(names.own, names.held)
    for path in journal.new_folders:
        Path(journal.root, path).mkdir()
    for entry, names in slots:
        if entry.stand_in:
            moves.carry(names.waiting, names.other)
            _touch(names.other)
            moves.settle(names.other, names.path)


def _bring_back(folder: Path, journal: Journal) -> None:
    slots = list(_slots(folder, journal))
    if not os.path.isdir(journal.root):
        _give_up(folder, journal, slots)
    _outlast([names.path for entry, names in slots if entry.existed and entry.stand_in])
    for entry, names in slots:
        if _is_plain_folder(names.path.parent):
            _tidy(entry, names, journal)
    for path in reversed(journal.new_folders):
        _remove_if_unused(Path(journal.root, path))
    for entry, names in slots:
        if entry.existed:
            _return_own(entry, names, journal)


def _tidy(entry: Entry, names: _Names, journal: Journal) -> None:
    """Remove what an interrupted move left, and a stand-in that took the place of nothing."""
    moves.remove(moves.partial(names.own))
    moves.remove(moves.partial(names.other))
    _keep_or_drop(entry, names, journal)
    if not entry.existed and not os.path.lexists(names.waiting):
        _clear(entry, names, journal)


def _give_up(folder: Path, journal: Journal, slots: list[tuple[Entry, _Names]]) -> NoReturn:
    for entry, names in slots:
        if os.path.lexists(names.held):
            moves.carry(names.held, place_to_keep(Path(journal.keep_in), entry.path))
    moves.remove(folder)
    raise BelayError(
        f"{journal.root} was moved or deleted while some of its files were set aside for a run of the checks. "
        f"They are in {journal.keep_in}. If the project was moved, copy them back into it."
    )


def _return_own(entry: Entry, names: _Names, journal: Journal) -> None:
    """A file beside the path is always whole, so it is the one to trust. With neither, it never left or is back."""
    if not os.path.lexists(names.own):
        if not os.path.lexists(names.held):
            return
        names.path.parent.mkdir(parents=True, exist_ok=True)
        _clear(entry, names, journal)  # first, to make room
        moves.carry(names.held, names.own)
    moves.remove(moves.partial(names.held))
    with suppress(FileNotFoundError):
        names.held.rename(moves.partial(names.held))
    _touch(names.own)
    while os.path.lexists(names.own):
        _clear(entry, names, journal)
        with suppress(FileExistsError):
            moves.settle(names.own, names.path)


def _clear(entry: Entry, names: _Names, journal: Journal) -> None:
    """Empty the path. What is there is renamed before it is read, so that a save cannot slip in between."""
    _keep_or_drop(entry, names, journal)
    with suppress(FileNotFoundError):
        names.path.rename(names.other)
    _keep_or_drop(entry, names, journal)


def _keep_or_drop(entry: Entry, names: _Names, journal: Journal) -> None:
    if not os.path.lexists(names.other):
        return
    found = _digest(names.other)
    if found and found in (entry.stand_in, _digest(names.own), _digest(names.held)):
        names.other.unlink()
    else:
        moves.carry(names.other, place_to_keep(Path(journal.keep_in), entry.path))


def place_to_keep(keep_in: Path, path: str) -> Path:
    """Return an unused name under *keep_in* for a version of *path*, in a folder that exists."""
    moment = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
    place = keep_in.joinpath(moment, *(part for part in Path(path).parts if part != ".."))
    keep_in.mkdir(0o700, parents=True, exist_ok=True)
    place.parent.mkdir(parents=True)
    return place


def _remove_if_unused(folder: Path) -> None:
    if _is_plain_folder(folder):
        shutil.rmtree(folder / "__pycache__", ignore_errors=True)
        with suppress(OSError):
            folder.rmdir()


def _is_plain_folder(path: Path) -> bool:
    """Say whether *path* is a folder with no link on the way to it."""
    return os.path.isdir(path) and os.path.realpath(path) == os.path.normpath(path)


def _outlast(paths: list[Path]) -> None:
    """Wait for a second in which none of *paths* was written.

    Python's bytecode cache, among others, takes two files of one size and one whole second for the same file.
    """
    written = {int(os.lstat(path).st_mtime) for path in paths if os.path.lexists(path)}
    while int(time.time()) in written:
        time.sleep(1 - time.time() % 1)


def _touch(path: Path) -> None:
    """Date a file now, so that make and cargo take it for newer than what they built from the other version."""
    now = time.time_ns()
    with suppress(PermissionError):  # it is another user's
        os.utime(path, ns=(now, now), follow_symlinks=False)


def _write(path: Path, stand_in: StandIn) -> None:
    if stat.S_ISLNK(stand_in.mode):
        path.symlink_to(os.fsdecode(stand_in.data))
    else:
        path.write_bytes(stand_in.data)
        path.chmod(stat.S_IMODE(stand_in.mode))


def _digest(path: Path) -> str | None:
    if path.is_symlink():
        return _digest_of(os.fsencode(os.readlink(path)))
    return _digest_of(path.read_bytes()) if path.is_file() else None


def _digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
