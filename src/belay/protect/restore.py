"""Put protected files back as they were recorded, keeping what that replaces."""

import os
import shutil
import stat
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.protect import ledger
from belay.protect import old_roles as roles
from belay.protect.ledger import Ledger


class Restored(NamedTuple):
    paths: list[str]  # from the loop's root
    kept_in: Path | None  # the files as they were just before, if any existed


def restore(folder: Path, files: Sequence[str]) -> Restored:
    """Put *files* back as recorded, removing those that did not exist.

    A file is named absolutely or from the loop's root. If one cannot be restored, none is. A source file is
    never overwritten or removed, since the work that was asked for is in it too.
    """
    record = ledger.load(folder)
    root = Path(record.root)
    plan = _plan(folder, record, files)
    try:
        kept_in = _keep(folder, root, plan)
        for path, data in plan.items():
            (root / path).unlink(missing_ok=True)  # it may have become a link, which must not be written through
            if data is not None:
                _put_back(root / path, data, record.files[path].mode)
    except OSError as error:
        raise BelayError(f"cannot restore the files: {error}. Put that right, then try again.") from error
    return Restored(list(plan), kept_in)


def _plan(folder: Path, record: Ledger, files: Sequence[str]) -> dict[str, bytes | None]:
    """Map each path to its recorded content, or to None if it is new."""
    root, added = Path(record.root), record.newcomers()
    plan: dict[str, bytes | None] = {}
    for file in files:
        resolved = os.path.relpath((root / file).parent.resolve() / Path(file).name, root)
        path = file if file in record.files or file in added else resolved
        entry = record.files.get(path)
        plan[path] = ledger.original(folder, entry) if entry else None
        if entry and plan[path] is None:
            raise BelayError(f"{one_line(path)} was too large to record. Nothing was restored. Get it from git.")
        if not entry and path not in added:
            raise BelayError(
                f"{one_line(path)} is not a protected file of this loop. Nothing was restored. "
                "Name a file that the hold listed."
            )
        if (entry.role if entry else added[path]) == roles.SOURCE and os.path.lexists(root / path):
            raise BelayError(
                f"{one_line(path)} also holds the program, so restoring it would lose work. Nothing was restored. "
                "Undo that change by editing the file, and name any others to restore."
            )
    return plan


def _keep(folder: Path, root: Path, paths: Iterable[str]) -> Path | None:
    existing = [path for path in paths if os.path.lexists(root / path)]
    if not existing:
        return None
    kept_in = Path(tempfile.mkdtemp(prefix=time.strftime("replaced-%Y%m%d-%H%M%S-"), dir=folder))
    for path in existing:
        copy = kept_in
        for part in Path(path).parts:
            copy.mkdir(0o700, exist_ok=True)
            copy /= "_up" if part == ".." else part
        shutil.copyfile(root / path, copy, follow_symlinks=False)
        if not copy.is_symlink():
            copy.chmod(0o600)
    return kept_in


def _put_back(path: Path, data: bytes, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if stat.S_ISLNK(mode):
        path.symlink_to(os.fsdecode(data))
    else:
        path.write_bytes(data)
        path.chmod(stat.S_IMODE(mode))
