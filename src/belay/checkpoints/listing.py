"""One folder's entries, with enough of their status to tell later whether any has changed."""

import os
import stat
from array import array
from operator import attrgetter
from typing import NamedTuple

# No tool can put back the ctime, as it can the mtime.
_identity = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino", "st_mode")
_size = attrgetter("st_size")


class Listing(NamedTuple):
    mode: int
    folders: list[str]
    files: list[str]  # everything else: links, pipes and sockets too
    stamps: "array[int]"  # one for each file
    sizes: "array[int]"


def stamp(status: os.stat_result) -> int:
    return hash(_identity(status))


def list_folder(path: str) -> Listing:
    """List the folder at *path*, which must not be a link. Raises OSError if it cannot be read."""
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        return _list_names(descriptor, os.listdir(descriptor))
    finally:
        os.close(descriptor)


def list_some(path: str, names: list[str]) -> Listing:
    """List only the *names* in the folder at *path*."""
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        return _list_names(descriptor, names)
    finally:
        os.close(descriptor)


def _list_names(descriptor: int, names: list[str]) -> Listing:
    folders, files, statuses = [], [], []
    for name in names:
        try:
            status = os.lstat(name, dir_fd=descriptor)
        except FileNotFoundError:
            continue
        if stat.S_ISDIR(status.st_mode):
            folders.append(name)
        else:
            files.append(name)
            statuses.append(status)
    stamps = array("q", map(hash, map(_identity, statuses)))
    return Listing(os.fstat(descriptor).st_mode, folders, files, stamps, array("q", map(_size, statuses)))
