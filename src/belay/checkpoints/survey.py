"""Walk a project without reading any file, and choose what its checkpoint will hold."""

import os
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from belay.base.paths import belay_dir
from belay.checkpoints import kinds, limits, repository
from belay.checkpoints.git import Git
from belay.checkpoints.listing import Listing, list_folder, list_some
from belay.checkpoints.records import CheckpointError, LeftOut, Reason, contains


class Place(NamedTuple):
    """A folder to visit, and what it inherits from those above it."""

    prefix: str
    ignored: bool
    is_work: bool  # an ignored folder is work only if it is a repository of its own


class Folder(NamedTuple):
    place: Place
    listing: Listing
    ignored_files: set[str]  # by the nearest repository's rules
    skipped_files: set[str]


class Survey(NamedTuple):
    folders: list[Folder]  # each before those under it
    file_limit: int
    left_out: list[LeftOut]
    rebuildable: list[str]


class _Claim(NamedTuple):
    """An ignored file or folder that is held whole or not at all."""

    size: int
    files: int
    path: str
    folders: list[Folder]


def survey(root: Path, *, private: Git, expected: Iterable[str], included: Sequence[str]) -> Survey:
    """Survey *root*, and the *included* files above it. The *expected* folders are listed while git is busy."""
    walk = _Walk(root, private)
    walk.prepare(expected)
    return walk.run(included)


class _Walk:
    def __init__(self, root: Path, private: Git) -> None:
        self._root = root
        self._private_git = private
        self._listed: dict[str, Listing] = {}
        self._ignored: dict[str, set[str]] = defaultdict(set)
        self._forbidden: dict[str, set[str]] = defaultdict(set)
        self._pending = [Place("", ignored=False, is_work=True)]
        self._folders: dict[str, Folder] = {}
        self._claims: list[_Claim] = []
        self._left_out: list[LeftOut] = []
        self._rebuildable: list[str] = []

    def prepare(self, expected: Iterable[str]) -> None:
        wait_for_ignored = repository.ask_ignored(self._root, self._private_git)
        for prefix in expected:
            with suppress(OSError):
                self._listed[prefix] = list_folder(f"{self._root}/{prefix[:-1]}")
        _file_by_folder(self._ignored, "", wait_for_ignored())
        never_copied = [*kinds.credentials(), os.path.realpath(belay_dir())]
        inside = [path for path in never_copied if contains(str(self._root), path)]
        _file_by_folder(self._forbidden, "", [os.path.relpath(path, self._root) for path in inside])

    def run(self, included: Sequence[str]) -> Survey:
        self._walk_work()
        file_limit = _file_limit([folder.listing for folder in self._folders.values()])
        self._settle_claims()
        self._add_included(included)
        folders = [self._folders[prefix] for prefix in sorted(self._folders)]
        return Survey(folders, file_limit, self._left_out, sorted(self._rebuildable))

    def _walk_work(self) -> None:
        count = 0
        while self._pending:
            folder = self._visit(self._pending.pop())
            if folder is None:
                continue
            self._folders[folder.place.prefix] = folder
            count += len(folder.listing.files) + 1
            if count > limits.PROJECT_FILES:
                raise CheckpointError(
                    f"{self._root} holds more than {limits.PROJECT_FILES:,} files, too many for a checkpoint. "
                    "Nothing was saved. Arm the loop in a subfolder, or list the bulky folders in .gitignore."
                )
            if folder.ignored_files:
                self._claim_files(folder)
            for place in self._subfolders(folder):
                if place.is_work:
                    self._pending.append(place)
                else:
                    self._claim_folder(place)

    def _visit(self, place: Place) -> Folder | None:
        """List a folder, or note why it is passed over."""
        prefix = place.prefix
        try:
            listing = self._listed.pop(prefix, None) or list_folder(f"{self._root}/{prefix[:-1]}")
        except OSError as error:
            if not prefix:
                raise
            if not isinstance(error, FileNotFoundError):
                self._leave_out(prefix, "unreadable")
            return None
        names = {*listing.files, *listing.folders}
        if prefix and self._is_cache(place, names):
            self._rebuildable.append(prefix)
            return None
        if ".git" in names and not self._enter_repository(place):
            return None
        ignored = self._ignored.get(prefix, set()).intersection(listing.files)
        disposable = ignored if place.is_work else listing.files
        skipped = {name for name in disposable if _is_rebuildable_file(prefix + name)}
        for name in names.intersection(self._forbidden.get(prefix, ())):
            self._leave_out(prefix + name, "private")
            skipped.add(name)
        if ".git" in names:
            skipped.add(".git")
        return Folder(place, listing, ignored, skipped)

    def _is_cache(self, place: Place, names: set[str]) -> bool:
        if kinds.CACHE_MARKS.isdisjoint(names) or ".git" in names:
            return False
        return not place.is_work or not repository.tracks_anything(self._root / place.prefix)

    def _enter_repository(self, place: Place) -> bool:
        """Take on the rules of the repository at *place*, and say whether to go on into it now."""
        folder = self._root / place.prefix
        if place.prefix and repository.is_linked_worktree(folder):
            self._leave_out(place.prefix, "worktree")
            return False
        if not place.is_work:
            self._pending.append(place._replace(is_work=True))
            return False
        self._leave_out(f"{place.prefix}.git", "repository")
        if place.prefix:
            for prefix in [prefix for prefix in self._ignored if prefix.startswith(place.prefix)]:
                del self._ignored[prefix]
            _file_by_folder(self._ignored, place.prefix, repository.ask_ignored(folder, self._private_git)())
        return True

    def _subfolders(self, folder: Folder) -> list[Place]:
        parent = folder.place
        ignored = self._ignored.get(parent.prefix, ())
        places = []
        for name in folder.listing.folders:
            prefix = f"{parent.prefix}{name}/"
            if name in folder.skipped_files:
                continue
            if parent.is_work and name not in ignored:
                places.append(Place(prefix, parent.ignored, is_work=True))
            elif kinds.is_output_folder(name, beside=folder.listing.files):
                self._rebuildable.append(prefix)
            elif not kinds.is_rebuildable(prefix):
                places.append(Place(prefix, ignored=True, is_work=False))
        return places

    def _claim_files(self, folder: Folder) -> None:
        wanted = folder.ignored_files - folder.skipped_files
        for name, size in zip(folder.listing.files, folder.listing.sizes, strict=True):
            if name in wanted and size <= limits.FILE_BYTES:
                self._claims.append(_Claim(size, 1, folder.place.prefix + name, []))

    def _claim_folder(self, top: Place) -> None:
        """Measure an ignored folder, giving up as soon as it cannot fit."""
        pending = deque([top])
        folders = []
        size = files = 0
        while pending and size <= limits.IGNORED_BYTES and files <= limits.IGNORED_FILES:
            if folder := self._visit(pending.popleft()):
                folders.append(folder)
                size += sum(each for each in folder.listing.sizes if each <= limits.FILE_BYTES)
                files += len(folder.listing.files) + 1
                pending += self._subfolders(folder)
        if folders:
            self._claims.append(_Claim(size, files, top.prefix, folders))

    def _settle_claims(self) -> None:
        """Hold the ignored files and folders that fit, smallest first."""
        room_bytes, room_files = limits.IGNORED_BYTES, limits.IGNORED_FILES
        for claim in sorted(self._claims, key=_share_of_room):
            if claim.size <= room_bytes and claim.files <= room_files:
                room_bytes -= claim.size
                room_files -= claim.files
                self._folders.update((folder.place.prefix, folder) for folder in claim.folders)
                continue
            self._leave_out(claim.path, "no-room")
            if not claim.folders:
                prefix, name = _split(claim.path)
                self._folders[prefix].skipped_files.add(name)

    def _add_included(self, included: Sequence[str]) -> None:
        by_folder: dict[str, set[str]] = defaultdict(set)
        _file_by_folder(by_folder, "", included)
        for prefix, names in by_folder.items():
            with suppress(OSError):
                listing = list_some(f"{self._root}/{prefix}", sorted(names))
                self._folders[prefix] = Folder(Place(prefix, ignored=False, is_work=True), listing, set(), set())

    def _leave_out(self, path: str, reason: Reason) -> None:
        self._left_out.append(LeftOut(path, reason))


def _is_rebuildable_file(ignored_path: str) -> bool:
    return ignored_path.endswith(kinds.COMPILED_ENDINGS) or kinds.is_rebuildable(ignored_path)


def _share_of_room(claim: _Claim) -> tuple[float, str]:
    return claim.size / limits.IGNORED_BYTES + claim.files / limits.IGNORED_FILES, claim.path


def _file_limit(listings: list[Listing]) -> int:
    """Return the size of the largest file to hold: the usual limit, or less if the project would not fit."""
    limit = limits.FILE_BYTES
    total = sum(sum(listing.sizes) for listing in listings)
    while total > limits.PROJECT_BYTES:
        total = sum(size for listing in listings for size in listing.sizes if size <= limit)
        if total > limits.PROJECT_BYTES:
            limit //= 2
    return limit


def _split(path: str) -> tuple[str, str]:
    parent, slash, name = path.removesuffix("/").rpartition("/")
    return parent + slash, name


def _file_by_folder(names: dict[str, set[str]], base: str, paths: Iterable[str]) -> None:
    for path in paths:
        prefix, name = _split(base + path)
        names[prefix].add(name)
