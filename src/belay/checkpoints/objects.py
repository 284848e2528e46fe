"""The private git repository that holds one loop's checkpoints."""

import fcntl
import json
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from belay.base.paths import open_lock
from belay.checkpoints import git, layout
from belay.checkpoints.git import GitFailed
from belay.checkpoints.records import Checkpoint, CheckpointError, Difference, File, LeftOut, lineage
from belay.checkpoints.writing import REFS

_MAX_PATHSPECS = 200
_LITTER = (
    "tmp_*",
    "git/fast_import_crash_*",
    "git/packed-refs.*",
    "git/refs/checkpoints/*.lock",
    "git/objects/pack/*tmp[_-]*",
    "git/objects/pack/*.keep",
)


class Objects:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.git_dir = folder / "git"
        self.git = git.in_private(self.git_dir)

    @contextmanager
    def locked(self) -> Iterator[int]:
        """Be the only writer, creating the repository if need be. Yields the lock, for a child process to share."""
        self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.folder.mkdir(0o700, exist_ok=True)
        with open_lock(self.folder / "lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self.git_dir.exists():
                self.sweep()
                draft = self.folder / "tmp_git"
                git.in_private(draft).run("init", "--quiet", "--bare", "--template=")
                draft.rename(self.git_dir)
            try:
                yield lock.fileno()
            except BaseException:
                self.sweep()
                raise

    def sweep(self) -> None:
        """Remove what an interrupted writer left. The caller holds the lock."""
        for pattern in _LITTER:
            for litter in self.folder.glob(pattern):
                if litter.is_dir():
                    shutil.rmtree(litter)
                else:
                    litter.unlink()

    def refs(self) -> dict[str, str]:
        """Return the ref of each checkpoint by its id, oldest first."""
        if not self.git_dir.exists():
            return {}
        lines = self.git.run("for-each-ref", "--format=%(objectname) %(refname)", REFS).decode().splitlines()
        return dict(line.split() for line in lines)

    def checkpoint(self, name: str) -> Checkpoint:
        """Return the checkpoint whose id is *name*."""
        message = self._read("cat-file", "commit", f"{name}^{{commit}}").partition(b"\n\n")[2]
        return decode(name, message)

    def entries(self, name: str, under: Collection[str] | None = None) -> dict[str, File]:
        """Return a checkpoint's files and folders: all of them, or those at or *under* the given paths."""
        pathspecs = []
        if under is not None and 0 < len(under) <= _MAX_PATHSPECS and all(under):
            shelves = git.fields(self._read("ls-tree", "-z", "--name-only", name))
            pathspecs = [f"{shelf}/{layout.escape(path.removesuffix('/'))}" for shelf in shelves for path in under]
        found = {}
        for line in git.fields(self._read("ls-tree", "-rz", name, "--", *pathspecs)):
            details, _, stored_at = line.partition("\t")
            path, file = layout.parse(stored_at, details[-40:])
            found[path] = file
        if under is None or pathspecs:
            return found
        wanted = {path.removesuffix("/") for path in under}
        return {path: file for path, file in found.items() if not wanted.isdisjoint(lineage(path))}

    def differences(self, old: Checkpoint, new: Checkpoint) -> list[Difference]:
        """Return the files and folders whose bytes or mode differ, by path, among those that both looked at."""
        sides: tuple[dict[str, File], dict[str, File]] = ({}, {})
        output = git.fields(self._read("diff-tree", "-r", "-z", "--no-renames", old.id, new.id))
        for details, stored_at in zip(output[::2], output[1::2], strict=True):
            for side, blob in zip(sides, details.split()[2:4], strict=True):
                if blob.strip("0"):
                    path, file = layout.parse(stored_at, blob)
                    side[path] = file
        one_sided = set(old.included) ^ set(new.included)
        pairs = (Difference(path, *(side.get(path) for side in sides)) for path in sorted({*sides[0], *sides[1]}))
        return [pair for pair in pairs if pair.path not in one_sided and not _is_same_content(pair)]

    def last_holding(self, path: str) -> str | None:
        """Return the newest checkpoint that holds the file or folder at *path*."""
        pattern = re.sub(r"[][*?\\]", r"\\\g<0>", layout.escape(path))
        newest_first = "".join(f"{name}\n" for name in reversed(self.refs())).encode()
        query = ("rev-list", "--no-walk=unsorted", "--stdin", "--", f":(glob)*/{pattern}", f":(glob)*/{pattern}/**")
        holders = self.git.with_env(GIT_LITERAL_PATHSPECS="0").run(*query, stdin=newest_first).decode().split()
        return holders[0] if holders else None

    def blobs(self, ids: Iterable[str]) -> Iterator[bytes]:
        """Yield the bytes of each blob in turn, so that only one is in memory."""
        with self.git.start("cat-file", "--batch") as process:
            assert process.stdin and process.stdout
            for blob in ids:
                os.write(process.stdin.fileno(), f"{blob}\n".encode())
                header = process.stdout.readline().split()
                size = int(header[2]) if len(header) == 3 else None
                data = process.stdout.read(size or 0)
                if len(data) != size:
                    raise self._damaged(f"the object {blob} cannot be read")
                process.stdout.read(1)
                yield data

    def _read(self, *args: str) -> bytes:
        try:
            return self.git.run(*args)
        except GitFailed as error:
            raise self._damaged(str(error)) from error

    def _damaged(self, cause: str) -> CheckpointError:
        return CheckpointError(
            f"a checkpoint in {self.folder} has been pruned or is damaged: {cause}. "
            "Choose another checkpoint, or arm the loop again to start afresh."
        )


def encode(checkpoint: Checkpoint) -> str:
    """Return the commit message that describes *checkpoint*."""
    return json.dumps(checkpoint._asdict())


def decode(name: str, message: str | bytes) -> Checkpoint:
    stored = Checkpoint(**json.loads(message))
    return stored._replace(
        id=name,
        left_out=tuple(LeftOut(*each) for each in stored.left_out),
        rebuildable=tuple(stored.rebuildable),
        included=tuple(stored.included),
    )


def _is_same_content(pair: Difference) -> bool:
    """Say whether only the ignore rules changed."""
    return bool(pair.old and pair.new and (pair.old.mode, pair.old.blob) == (pair.new.mode, pair.new.blob))
