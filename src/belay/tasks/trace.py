"""Follow a command line to every simple command that it would run, and to the files on the way."""

import os
import shlex
from collections.abc import Mapping
from typing import Literal, NamedTuple

from belay.shell.command import Command
from belay.shell.limits import LimitError
from belay.shell.reader import Reader
from belay.shell.site import Site
from belay.shell.steps import Blind, Program, Run
from belay.tasks import runners

# A shell script; a program in another language; a task file, or one that it includes; any other file that was read.
FileRole = Literal["script", "program", "tasks", "input"]


class Recipe(NamedTuple):
    """One piece of shell code that a task runner would run, with the runner's own variables filled in."""

    runner: str  # the program, such as make, just or pnpm
    file: str
    name: str
    code: str
    env: Mapping[str, str]  # what the file exports, and its settings that change how every recipe runs
    may_fail: bool


class Trace(NamedTuple):
    """Everything is in the order in which it would run. Paths are absolute."""

    commands: list[Command]  # a wrapper comes before what it runs; the shell's builtins are left out
    files: dict[str, FileRole]
    recipes: list[Recipe]
    unread: list[str]  # a sentence for each part that could not be followed


def trace(
    line: str,
    cwd: str | os.PathLike[str],
    *,
    env: Mapping[str, str] | None = None,
    texts: Mapping[str, str | None] | None = None,
) -> Trace:
    """Say what *line* would run in *cwd*, through wrappers, scripts and task runners. It never raises.

    An *env* of None means this process's. *texts* stand in for files, by absolute path, and None hides one, so that
    the same line can be followed through the files as they once were.
    """
    folder = os.path.abspath(cwd)
    tracer = _Tracer(Site(folder, env, texts))
    try:
        Reader(tracer.site, folder, tracer.note, tracer.follow).read(line)
    except LimitError as error:
        tracer.found.unread.append(f"it cannot be read: {error}")
    for path in tracer.site.files_read:
        tracer.found.files.setdefault(path, "input")
    return tracer.found


class _Tracer:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.found = Trace([], {}, [], [])

    def note(self, command: Command, blind: Blind | None) -> None:
        if blind:
            self.found.unread.append(f"`{command.source}` {blind.why}")
        elif command.argv and command.argv[0] not in (">", ">>"):
            # The scope goes on changing as the line is read.
            self.found.commands.append(command._replace(scope=command.scope.child()))

    def follow(self, command: Command) -> list[Run | Blind]:
        read_before = len(self.site.files_read)
        steps = runners.steps(command)
        if runners.is_runner(command.program):
            self.found.files.update(dict.fromkeys(list(self.site.files_read)[read_before:], "tasks"))
        followed: list[Run | Blind] = []
        for step in steps:
            if isinstance(step, Program):
                self._note_file(step.path, "program")
            elif isinstance(step, Blind):
                followed.append(step)
            elif not step.guessed:
                self._note_run(command, step)
                followed.append(step)
        return followed

    def _note_run(self, command: Command, run: Run) -> None:
        self._note_file(run.file, "tasks" if run.task else "script")
        if run.task:
            code = run.code if isinstance(run.code, str) else shlex.join(run.code)
            self.found.recipes.append(Recipe(command.program, run.file, run.task, code, run.env, run.may_fail))

    def _note_file(self, path: str, role: FileRole) -> None:
        if self.site.is_file(path):
            self.found.files[path] = role
