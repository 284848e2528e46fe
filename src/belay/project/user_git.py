"""Run git in the user's repository as they would: with their configuration, identity, filters and hooks."""

import os
import signal
import stat
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from belay.base.errors import BelayError
from belay.base.masking import mask
from belay.base.text import duration, one_line

TIMEOUT_S = 600
_GRACE_S = 10  # for a hook to put back what it stashed
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_LINK = "120000"


class Entry(NamedTuple):
    """A file in a commit or an index."""

    mode: str
    blob: str

    @staticmethod
    def mode_of(st_mode: int) -> str:
        if stat.S_ISLNK(st_mode):
            return _LINK
        return "100755" if st_mode & stat.S_IXUSR else "100644"


class Repository(NamedTuple):
    """Paths are relative to `top`. Any failure of git raises BelayError, with the end of what it said."""

    top: Path
    env: Mapping[str, str]

    @staticmethod
    def around(folder: Path, env: Mapping[str, str] | None = None) -> "Repository":
        variables = {name: value for name, value in {**os.environ, **(env or {})}.items() if name not in _REDIRECTS}
        top = Repository(folder, variables).text("rev-parse", "--show-toplevel")
        return Repository(Path(top), variables)

    def with_index(self, index: Path) -> "Repository":
        return self._replace(env={**self.env, "GIT_INDEX_FILE": str(index)})

    def git(self, *args: str, stdin: bytes = b"") -> bytes:
        # Files, not pipes: a hook may leave a process behind that keeps its output open.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            try:
                process = subprocess.Popen(
                    ["git", *args],
                    cwd=self.top,
                    env=self.env,
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=errors,
                    start_new_session=True,
                )
                process.communicate(stdin, TIMEOUT_S)
            except OSError as error:
                raise BelayError(f"git did not start: {error.strerror}") from error
            except subprocess.TimeoutExpired as error:
                _interrupt(process)
                raise BelayError(f"`git {args[0]}` was still running after {duration(TIMEOUT_S)}") from error
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                said = mask(errors.read().decode(errors="replace"))[-400:]
                raise BelayError(f"`git {args[0]}` failed: {one_line(said, 400) or f'it exited {process.returncode}'}")
            return output.read()

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.git(*args, stdin=stdin)).removesuffix("\n")

    def private(self, name: str) -> Path:
        """Return the path of a file in the repository's own folder."""
        return self.top / self.text("rev-parse", "--git-path", name)

    def head(self) -> str | None:
        """Return the commit that is checked out, or None before the first."""
        return self.text("rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--") or None

    def tree(self, commit: str | None) -> dict[str, Entry]:
        rows = self._rows("ls-tree", "-r", commit) if commit else []
        return {path: Entry(mode, blob) for (mode, _, blob), path in rows}

    def staged(self) -> dict[str, Entry]:
        return {path: Entry(mode, blob) for (mode, blob, _), path in self._rows("ls-files", "--stage")}

    def tracked_or_new(self) -> set[str]:
        return set(self._names("ls-files", "--cached", "--others", "--exclude-standard"))

    def unstaged(self) -> set[str]:
        """Return the files that differ from the index, or are new and not ignored."""
        return set(self._names("ls-files", "--modified", "--others", "--exclude-standard"))

    def is_in_a_nested_one(self, path: str) -> bool:
        return any((self.top / folder / ".git").exists() for folder in Path(path).parents[:-1])

    def matches(self, path: str, version: tuple[bytes, int] | None, entry: Entry | None) -> bool:
        """Tell whether a file with these bytes and this st_mode would be stored as *entry*."""
        if version is None or entry is None:
            return version is None and entry is None
        data, st_mode = version
        filters = "--no-filters" if stat.S_ISLNK(st_mode) else f"--path={path}"
        return entry == (Entry.mode_of(st_mode), self.text("hash-object", "--stdin", filters, stdin=data))

    def checked_out(self, path: str, entry: Entry) -> bytes:
        """Return the bytes that *entry* would have on disk."""
        return self.git("cat-file", "--filters", f"--path={path}", entry.blob)

    def store(self, path: str, data: bytes) -> str:
        return self.text("hash-object", "-w", "--stdin", f"--path={path}", stdin=data)

    def merge(self, *, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
        """Return *ours* with the changes from *base* to *theirs*, or None if they conflict."""
        if base == ours:
            return theirs
        with tempfile.TemporaryDirectory(prefix="belay-merge-") as scratch, suppress(BelayError):
            sides = {f"{scratch}/ours": ours, f"{scratch}/base": base, f"{scratch}/theirs": theirs}
            for name, data in sides.items():
                Path(name).write_bytes(data)
            return self.git("merge-file", "--stdout", *sides)
        return None

    def merge_entries(self, path: str, *, base: Entry, ours: Entry, theirs: Entry) -> Entry | None:
        if _LINK in (base.mode, ours.mode, theirs.mode):
            return None
        merged = self.merge(
            base=self.checked_out(path, base), ours=self.checked_out(path, ours), theirs=self.checked_out(path, theirs)
        )
        if merged is None:
            return None
        return Entry(theirs.mode if ours.mode == base.mode else ours.mode, self.store(path, merged))

    def stage_from_disk(self, paths: Iterable[str]) -> None:
        self.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=_joined(paths))

    def stage(self, entries: Mapping[str, Entry | None]) -> None:
        """Put each entry in the index. None removes its path."""
        removed = [path for path, entry in entries.items() if entry is None]
        rows = [f"{entry.mode} {entry.blob}\t{path}" for path, entry in entries.items() if entry]
        self.git("update-index", "--force-remove", "-z", "--stdin", stdin=_joined(removed))
        self.git("update-index", "-z", "--index-info", stdin=_joined(rows))

    def _names(self, verb: str, *args: str) -> list[str]:
        return os.fsdecode(self.git(verb, "-z", *args)).split("\0")[:-1]

    def _rows(self, verb: str, *args: str) -> list[tuple[list[str], str]]:
        parts = (row.partition("\t") for row in self._names(verb, *args))
        return [(fields.split(), path) for fields, _, path in parts]


def _joined(lines: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(line) + b"\0" for line in lines)


def _interrupt(process: subprocess.Popen[bytes]) -> None:
    """End git and its hooks as Ctrl+C would, and by force if that does not do."""
    with suppress(OSError, subprocess.TimeoutExpired):
        os.killpg(process.pid, signal.SIGINT)
        process.wait(_GRACE_S)
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
