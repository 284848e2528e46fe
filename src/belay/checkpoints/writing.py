"""Stream one new commit into the private repository, through `git fast-import`."""

import errno
import fcntl
import os
import shutil
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from belay.checkpoints import git, layout, limits
from belay.checkpoints.git import Git
from belay.checkpoints.records import File

if TYPE_CHECKING:
    from subprocess import Popen

REFS = "refs/checkpoints/"
_DRAFT = b"refs/draft"
COMMITTER = b"committer belay <belay@localhost> 0 +0000\n"


class Writer:
    """Builds a checkpoint as changes to the commit *base*. git starts at the first change.

    Nothing refers to the new objects until `commit` ends, so a failure at any point leaves the others whole.
    """

    wants_only_work = False

    def __init__(self, private: Git, *, base: str | None, inherit: Sequence[int]) -> None:
        self._git = private
        self._base = base
        self._inherit = inherit
        self._process: Popen[bytes] | None = None
        self._room = max(shutil.disk_usage(private.cwd).free - limits.SPARE_DISK_BYTES, limits.MB)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        if self._process and self._process.returncode is None:
            self._process.kill()
            with suppress(git.GitFailed):
                git.finish(self._process)

    @property
    def has_changes(self) -> bool:
        return self._process is not None

    def put(self, path: str, file: File, data: bytes) -> None:
        self._room -= len(data)
        if self._room < 0:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        name = layout.quoted(layout.place(path, file))
        self._send(b"M %b inline %b\ndata %d\n" % (layout.git_mode(file.mode), name, len(data)), data, b"\n")

    def drop(self, path: str, file: File) -> None:
        self._send(b"D %b\n" % layout.quoted(layout.place(path, file)))

    def commit(self, message: str) -> str:
        """Finish the checkpoint, and return its id. It has no parent, so that any other can be pruned."""
        self._send(b'ls ""\n\n')
        process = self._started()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.flush()
        answer = process.stdout.readline().split()
        if len(answer) < 3:
            git.finish(process)
        text = message.encode()
        ending = [
            b"commit %b%d\nmark :1\n%b" % (REFS.encode(), time.time_ns(), COMMITTER),
            b'data %d\n%b\nM 040000 %b ""\n\n' % (len(text), text, answer[2]),
            b"reset %b\n\nget-mark :1\ndone\n" % _DRAFT,
        ]
        return git.finish(process, b"".join(ending)).decode().strip()

    def _started(self) -> "Popen[bytes]":
        if self._process is None:
            self._process = self._git.start("fast-import", "--quiet", "--done", "--depth=0", inherit=self._inherit)
            _widen_input(self._process)
            self._send(b"commit %b\n%bdata 0\n\n" % (_DRAFT, COMMITTER))
            if self._base:
                self._send(b"from %b\n" % self._base.encode())
        return self._process

    def _send(self, *parts: bytes) -> None:
        process = self._started()
        assert process.stdin
        try:
            process.stdin.writelines(parts)
        except BrokenPipeError:
            git.finish(process)  # raises what git had to say
            raise


def _widen_input(process: "Popen[bytes]") -> None:
    """Let reading run ahead of git, so that the two do not take turns."""
    if sys.platform == "linux" and process.stdin:
        with suppress(OSError):
            fcntl.fcntl(process.stdin, fcntl.F_SETPIPE_SZ, limits.MB)
