"""Move a file so that a crash at any point leaves one whole copy, and no move replaces another's file."""

import errno
import os
import shutil
from pathlib import Path


def carry(source: Path, target: Path) -> None:
    """Move *source* to *target*, a name that only belay uses. Within one file system this needs no free space."""
    try:
        source.rename(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        remove(partial(target))
        _copy(source, partial(target))
        partial(target).rename(target)
        sync(target.parent)
        remove(partial(source))
        remove(source.rename(partial(source)))


def partial(path: Path) -> Path:
    """Return the name that *path* has while it is only partly written or partly removed."""
    return path.with_name(f"{path.name}.part")


def settle(source: Path, target: Path) -> None:
    """Rename *source* to *target* on the same file system. Raises FileExistsError if someone has put a file there."""
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:  # the name is taken, or this is a folder, or the file system has no hard links
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, "it was saved at that very moment", str(target)) from None
        source.rename(target)
    else:
        source.unlink()


def remove(path: Path) -> None:
    if is_folder(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def is_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, would survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _copy(source: Path, target: Path) -> None:
    if is_folder(source):
        target.mkdir()
        for child in source.iterdir():
            _copy(child, target / child.name)
        shutil.copystat(source, target)
    else:
        shutil.copy2(source, target, follow_symlinks=False)
    if not target.is_symlink():
        sync(target)
