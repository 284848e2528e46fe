"""Run the git program, either in the user's repository or in a private one."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from belay.base.text import one_line
from belay.checkpoints.records import CheckpointError

if TYPE_CHECKING:
    from subprocess import Popen

TIMEOUT_S = 300
_SETTINGS = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "core.precomposeUnicode=false")
_PRIVATE_SETTINGS = (
    "core.ignoreCase=false",
    "core.protectNTFS=false",
    "core.protectHFS=false",
    "core.quotePath=false",
    "core.compression=1",
    "core.bigFileThreshold=16m",
    "core.packedGitLimit=64m",
    "core.packedGitWindowSize=16m",
    "fastimport.unpackLimit=0",
    "pack.windowMemory=64m",
    "repack.writeBitmaps=false",
)
# The rest of git's variables could point it at another repository, as they do inside git's own hooks.
_HARMLESS_VARIABLES = ("GIT_EXEC_PATH", "GIT_CONFIG", "GIT_CEILING_DIRECTORIES")
_MISSING = (
    "belay keeps its checkpoints with the git program, and cannot find it on PATH. Nothing was saved. "
    "Install git (`xcode-select --install` on macOS, `apt install git` on Debian), then try again. "
    "The project does not have to be a repository."
)
_MACOS_STAND_IN = (b"xcrun:", b"xcode-select:")  # what /usr/bin/git says until the developer tools are installed


class GitFailed(CheckpointError):
    """git ran, and refused or took too long."""


class Git(NamedTuple):
    """One way to call git: where, with what settings, and in what environment."""

    cwd: Path
    settings: Sequence[str]
    env: Mapping[str, str]

    def with_env(self, **variables: str) -> "Git":
        return self._replace(env={**self.env, **variables})

    def start(self, *args: str, inherit: Sequence[int] = ()) -> "Popen[bytes]":
        """Start `git ARGS` with three pipes. It shares the open files in *inherit*."""
        from subprocess import PIPE, Popen  # the gate imports this package, and seldom runs git

        options = [word for setting in self.settings for word in ("-c", setting)]
        try:
            return Popen(
                ["git", *options, *args],
                cwd=self.cwd,
                env=self.env,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                pass_fds=inherit,
                umask=0o077,
                bufsize=1 << 16,
            )
        except OSError as error:
            if error.filename != "git":
                raise GitFailed(f"cannot run git in {self.cwd}: {error.strerror}") from error
            raise CheckpointError(_MISSING) from error

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        """Return what `git ARGS` prints."""
        return finish(self.start(*args), stdin)


def finish(process: "Popen[bytes]", stdin: bytes = b"") -> bytes:
    """Give *process* the rest of its input, and return what it prints."""
    from subprocess import TimeoutExpired

    try:
        output, complaint = process.communicate(stdin, timeout=TIMEOUT_S)
    except TimeoutExpired as error:
        process.kill()
        process.wait()
        raise GitFailed(f"git took more than {TIMEOUT_S} seconds") from error
    if process.returncode and complaint.startswith(_MACOS_STAND_IN):
        raise CheckpointError(_MISSING)
    if process.returncode:
        first_line = os.fsdecode(complaint).partition("\n")[0].removeprefix("fatal: ")
        raise GitFailed(one_line(first_line, 200) or f"git exited with {process.returncode}")
    return output


@cache
def version() -> tuple[int, ...]:
    return tuple(map(int, re.findall(rb"\d+", in_project(Path("/")).run("version"))[:2]))


def fields(output: bytes) -> list[str]:
    """Split the output of a command that was given `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def in_project(folder: Path) -> Git:
    """Return a git that reads the repository around *folder* with the user's settings, and writes nothing."""
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_HARMLESS_VARIABLES)
    }
    return Git(folder, _SETTINGS, env | {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"})


def in_private(git_dir: Path) -> Git:
    """Return a git that works on *git_dir*, and that none of the user's settings can reach."""
    env = {name: os.environ[name] for name in ("PATH", "GIT_EXEC_PATH", "DEVELOPER_DIR") if name in os.environ}
    env |= {
        "GIT_DIR": str(git_dir),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_DEFAULT_HASH": "sha1",
        # zlib allocates afresh for each file, and glibc would hand the memory back to the kernel each time.
        "MALLOC_TOP_PAD_": str(4 << 20),
        "GIT_LITERAL_PATHSPECS": "1",
    }
    return Git(git_dir.parent, _SETTINGS + _PRIVATE_SETTINGS, env)
