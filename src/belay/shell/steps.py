"""What a command goes on to do: run more shell code, run a program in another language, or something unreadable."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from belay.shell.scope import Machine


class Run(NamedTuple):
    """Another command's words, or shell code."""

    code: list[str] | str
    via: str = ""
    cwd: str = ""
    env: Mapping[str, str] = {}
    args: list[str] | None = None
    stdin: str | None = None
    machine: Machine | None = None
    mounts: Mapping[str, str] = {}
    container: str = ""
    file: str = ""  # where the code was found, if it is not in the command itself
    sourced: bool = False  # it runs in the same shell, as with `source` or `eval`
    task: str = ""  # the target, recipe or script that it belongs to
    may_fail: bool = False  # the task runner goes on if it fails
    at_exit: bool = False  # it runs again when the shell ends, as a trap does
    guessed: bool = False  # the words may be a command, or may be mere arguments


class Program(NamedTuple):
    """Code in another language: *code* itself, or the file at the absolute *path*."""

    interpreter: str
    code: str = ""
    path: str = ""


class Blind(NamedTuple):
    """Code that would run and cannot be read. *why* completes a sentence about the command."""

    cause: Literal["download", "unknown", "limit"]
    why: str


Step = Run | Program | Blind

RUNS_DOWNLOAD = Blind("download", "runs a download that nobody has read")
