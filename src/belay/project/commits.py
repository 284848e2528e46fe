"""Commit what a task changed, as the user, and leave the user's own uncommitted work out of it.

The commit is built in an index of its own. Where a file held the user's edits when the task began, only the task's
edits are carried over to the committed version. belay writes nothing in the working tree, and never pushes.
"""

import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterable, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from belay.base.errors import BelayError
from belay.model.task import Commit, Uncommitted
from belay.project.user_git import Entry, Repository

# A file's bytes (a link's target) and its st_mode, or None where there is no file.
Version = tuple[bytes, int] | None

_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


class _Sorted(NamedTuple):
    """The task's files, by how they go into the commit."""

    whole: list[str]  # as they are on disk
    merged: dict[str, Entry]  # without the user's edits
    left_out: list[Uncommitted]


def require_ready(folder: Path, *, env: Mapping[str, str] | None = None) -> None:
    """Refuse `--commit` at arming if no commit could be made in *folder*."""
    try:
        repository = Repository.around(folder, env)
    except BelayError as error:
        raise BelayError(f"--commit needs a git repository: {error}. Run `git init`, or leave the flag out.") from error
    try:
        repository.git("var", "GIT_AUTHOR_IDENT")
        repository.git("var", "GIT_COMMITTER_IDENT")
    except BelayError as error:
        raise BelayError(
            "--commit needs your git identity. Set user.name and user.email with `git config`, then arm again."
        ) from error


def commit(
    folder: Path,
    paths: Iterable[str],
    message: str,
    as_found: Callable[[str], Version],
    *,
    head_as_found: str | None = None,
    env: Mapping[str, str] | None = None,
) -> Commit:
    """Commit a task's changes to *paths*, which are relative to *folder*. A failure is returned, never raised.

    *as_found* reads a file as the task found it. *head_as_found* is the commit that was checked out then, which
    matters if the agent has made commits of its own since. *env* is added to the environment of the user's hooks.
    """
    try:
        repository = Repository.around(folder, env)
        if any(repository.private(name).exists() for name in _UNDER_WAY):
            return Commit(failure="a merge, rebase, cherry-pick or revert is under way")
        found = {os.path.relpath(folder.resolve() / path, repository.top): as_found(path) for path in paths}
        files = _sort(repository, found, head_as_found)
        with tempfile.TemporaryDirectory(prefix="belay-commit-") as scratch:
            return _commit(repository, files, message, Path(scratch, "index"))
    except (BelayError, OSError) as error:
        return Commit(failure=str(error))


def _sort(repository: Repository, found: dict[str, Version], head_as_found: str | None) -> _Sorted:
    head = repository.tree(repository.head())
    then = repository.tree(head_as_found) if head_as_found else head
    visible = repository.tracked_or_new() | head.keys()
    paths = [path for path in sorted(found) if path in visible]
    edited = {path: found[path] for path in paths if not repository.matches(path, found[path], then.get(path))}
    gone = [version[0] for path, version in found.items() if version and _is_gone(repository, path, version, then)]

    files = _Sorted([], {}, [])
    for path in paths:
        now = _on_disk(repository.top / path)
        if path not in head and now and any(_are_alike(now[0], data) for data in gone):
            files.left_out.append(Uncommitted(path, "it was moved from a file that held uncommitted work"))
        elif path not in edited or now is None:
            files.whole.append(path)
        elif entry := _without_the_users_edits(repository, path, head.get(path), edited[path], now):
            files.merged[path] = entry
        else:
            files.left_out.append(Uncommitted(path, "the task's changes cannot be told apart from uncommitted work"))
    for path in sorted(found.keys() - visible):
        if repository.is_in_a_nested_one(path):
            files.left_out.append(Uncommitted(path, "it is in another repository"))
    return files


def _is_gone(repository: Repository, path: str, found: Version, committed: dict[str, Entry]) -> bool:
    """Tell whether the task removed a file that held uncommitted work."""
    return not os.path.lexists(repository.top / path) and not repository.matches(path, found, committed.get(path))


def _are_alike(one: bytes, other: bytes) -> bool:
    return bool(one) and SequenceMatcher(None, one.splitlines(), other.splitlines()).quick_ratio() >= 0.5


def _on_disk(path: Path) -> Version:
    if path.is_symlink():
        return os.fsencode(os.readlink(path)), path.lstat().st_mode
    return (path.read_bytes(), path.stat().st_mode) if path.is_file() else None


def _without_the_users_edits(
    repository: Repository, path: str, committed: Entry | None, found: Version, now: tuple[bytes, int]
) -> Entry | None:
    """Make the task's edits to the committed file. Return None if they touch or depend on the user's."""
    if committed is None or found is None or not (stat.S_ISREG(found[1]) and stat.S_ISREG(now[1])):
        return None
    merged = repository.merge(base=found[0], ours=repository.checked_out(path, committed), theirs=now[0])
    if merged is None:
        return None
    mode = committed.mode if found[1] == now[1] else Entry.mode_of(now[1])
    return Entry(mode, repository.store(path, merged))


def _commit(repository: Repository, files: _Sorted, message: str, index: Path) -> Commit:
    left_out = tuple(files.left_out)
    parent = repository.head()
    before = repository.tree(parent)
    ours = _stage(repository, files, index)
    planned = ours.staged()
    if planned == before:
        return Commit(left_out=left_out)
    if repository.private("index.lock").exists():
        return Commit(failure="another git command is running, or has left index.lock behind")
    users = ours.unstaged()

    ours.git("commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message.encode(errors="replace"))

    made = repository.head() or ""
    after = repository.tree(made)
    if taken := sorted(path for path in users if after.get(path) != planned.get(path)):
        undo = ["HEAD", parent] if parent else ["-d", "HEAD"]
        repository.git("update-ref", "-m", "belay: a hook added uncommitted work", *undo, made)
        return Commit(failure=f"a git hook added uncommitted work in {taken[0]}, so the commit was taken back")
    try:
        _catch_up(repository, before, after)
    except BelayError as error:
        return Commit(made, left_out, f"the commit was made, but git's index does not show it: {error}")
    return Commit(made, left_out)


def _stage(repository: Repository, files: _Sorted, index: Path) -> Repository:
    """Fill *index* with HEAD and the task's changes, and return the repository as seen through it."""
    if repository.private("index").exists():
        shutil.copy2(repository.private("index"), index)  # its record of file times spares git reading every file
    ours = repository.with_index(index)
    ours.git("read-tree", *(["--reset", "-i", "HEAD"] if repository.head() else ["--empty"]))
    ours.stage_from_disk(files.whole)
    ours.stage(files.merged)
    return ours


def _catch_up(repository: Repository, before: dict[str, Entry], after: dict[str, Entry]) -> None:
    """Bring the user's index up to the new commit. What they had staged stays staged."""
    staged = repository.staged()
    updates: dict[str, Entry | None] = {}
    for path in before.keys() | after.keys():
        old, new, theirs = before.get(path), after.get(path), staged.get(path)
        if old == new:
            continue
        if theirs == old:
            updates[path] = new
        elif old and new and theirs and (merged := repository.merge_entries(path, base=old, ours=theirs, theirs=new)):
            updates[path] = merged
    repository.stage(updates)
