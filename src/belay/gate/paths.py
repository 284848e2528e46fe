"""Compare absolute paths, which may hold a shell's wildcards."""

import os

from belay.shell.site import is_pattern, name_matches

_TEMP = ("/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp", "/var/folders", "/private/var/folders")


class Resolver:
    """Resolves symbolic links, and remembers the folders: most paths share them, and asking the disk takes time."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def real(self, path: str) -> str:
        if path not in self._known:
            self._known[path] = self._resolve(path)
        return self._known[path]

    def entry(self, path: str) -> str:
        """Resolve every link but the last: deleting a link leaves what it points to."""
        folder, name = os.path.split(path)
        if name in ("", ".", ".."):
            return self.real(path)
        return os.path.join(self.real(folder), name)

    def _resolve(self, path: str) -> str:
        folder, name = os.path.split(path)
        try:
            if name in ("", ".", "..") or path.count("/") >= 32 or os.path.islink(path):
                return os.path.realpath(path)
        except ValueError:  # a name that no file can have
            return os.path.normpath(path)
        return os.path.join(self.real(folder), name)


def in_temp(path: str) -> bool:
    return any(below(os.path.normpath(path), folder) for folder in _TEMP)


def below(path: str, folder: str) -> bool:
    return path.startswith(folder.rstrip("/") + "/") and path != folder


def covers(pattern: str, path: str) -> bool:
    """Tell whether *pattern* names *path* or a folder above it."""
    if pattern == path or below(path, pattern):
        return True
    return is_pattern(pattern) and pattern.count("/") <= path.count("/") and _agree(pattern, path)


def within(pattern: str, path: str) -> bool:
    """Tell whether *pattern* names *path* or something below it."""
    if pattern == path or below(pattern, path):
        return True
    return is_pattern(pattern) and pattern.count("/") >= path.count("/") and _agree(pattern, path)


def _agree(pattern: str, path: str) -> bool:
    """Compare as far as both go."""
    return all(map(name_matches, path.split("/"), pattern.split("/")))
