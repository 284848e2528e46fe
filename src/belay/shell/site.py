"""The machine as one reading sees it: the project, the environment and the files. Nothing is written."""

import os
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property

from belay.shell.limits import Allowance
from belay.shell.unknown import DOWNLOAD, UNKNOWN

MAX_PATH = 4096


class Site:
    """An *env* of None means this process's. *texts* stand in for files, by absolute path; None hides a file."""

    def __init__(
        self, root: str, env: Mapping[str, str] | None = None, texts: Mapping[str, str | None] | None = None
    ) -> None:
        self.env = os.environ if env is None else env
        self.home = self.env.get("HOME") or os.path.expanduser("~")
        self.allowance = Allowance()
        self.files_read: dict[str, None] = {}  # in the order in which they were first read
        self._root = root
        self._texts = texts or {}

    @cached_property
    def root(self) -> str:
        return os.path.realpath(self._root)

    def is_file(self, path: str) -> bool:
        """Tell whether *path* is a regular file. Reading a pipe could block."""
        if path in self._texts:
            return self._texts[path] is not None
        return os.path.isabs(path) and os.path.isfile(path)

    def head(self, path: str, size: int) -> str | None:
        """Return the first *size* characters of the file at *path*, or None if it is unreadable or not text."""
        self.allowance.step()
        text = self._texts.get(path)
        if text is None:
            try:
                with open(path, encoding="utf-8-sig", errors="replace") as file:
                    text = file.read(size)
            except OSError:
                return None
        if "\0" in text[:1024]:
            return None
        self.allowance.hold(text)
        self.files_read[path] = None
        return text[:size]

    def matching(self, pattern: str) -> Iterator[str]:
        """Yield the existing paths that the absolute *pattern* names, as a shell would expand it."""
        folder, name = os.path.split(pattern)
        if not is_pattern(pattern):
            if os.path.lexists(pattern):
                yield pattern
        elif is_pattern(name):
            for parent in self.matching(folder):
                yield from (os.path.join(parent, each) for each in self.names_in(parent) if name_matches(each, name))
        else:
            paths = (os.path.join(parent, name) for parent in self.matching(folder))
            yield from filter(os.path.lexists, paths)

    def names_in(self, folder: str) -> Iterator[str]:
        """Yield the names in *folder*, or nothing if it cannot be listed."""
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    self.allowance.step()
                    yield entry.name
        except (OSError, ValueError):
            return


def absolute(path: str, cwd: str) -> str:
    """Join *path* to *cwd*. The result starts with a slash only if it is known where it lies."""
    if len(path) + len(cwd) > MAX_PATH or "\0" in path:
        return UNKNOWN
    return path if path.startswith((UNKNOWN, DOWNLOAD)) else os.path.join(cwd, path)


def is_pattern(path: str) -> bool:
    return "*" in path or "?" in path or "[" in path


def name_matches(name: str, pattern: str) -> bool:
    """Match one name as a shell does: a wildcard does not match a leading dot."""
    if name.startswith(".") and not pattern.startswith("."):
        return False
    return name == pattern or fnmatchcase(name, pattern)
