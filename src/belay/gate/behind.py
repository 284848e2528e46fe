"""What the gate follows beyond the shell and the task runners: other languages, and words that may be a command."""

import os
import shlex
from collections.abc import Iterator
from itertools import pairwise

from belay.gate.rules import knows
from belay.gate.rules.verbs import TAKES_NAME, names_resource, takes_text
from belay.shell.behind.wrappers import is_wrapper
from belay.shell.command import Command
from belay.shell.scope import MAX_FILE
from belay.shell.steps import Program, Run
from belay.shell.unknown import known
from belay.tasks.runners import is_runner

_SHELLS = ("sh", "bash", "zsh")
_BEFORE_CODE = ("-x", "-c", "-s", "--exec", "--command", "--cmd", "--run", "run", "exec")
_MAX_OWN_WORDS = 12


def source_of(program: Program, command: Command) -> str:
    """Return the code of *program*. Of a file that is too long to be hand-written, only the start is read."""
    if not program.path:
        return program.code
    return command.scope.site.head(program.path, MAX_FILE) or ""


def calls_in(code: str, program: Program, command: Command) -> Iterator[Run]:
    """Yield, as commands, the calls that matter to the gate in *code* and in the project's modules that it calls."""
    from belay.gate.programs.calls import calls  # most commands run no other language
    from belay.gate.programs.libraries import is_server
    from belay.gate.programs.modules import called_code

    if program.path and is_server(code):
        return
    via = command.source if program.path else program.interpreter
    for file, text in [(program.path, code), *called_code(code, command.scope, program.path)]:
        if file == program.path or not is_server(text):
            for call in calls(text, command.scope, file=file, imported=file != program.path):
                yield Run(call if isinstance(call, str) else shlex.join(call), via, stdin="", file=file)


def wrapped_by_unknown(command: Command) -> Iterator[Run]:
    """Yield the command that a program with no rule seems to be given to run, as in `rtk proxy git push`."""
    program = command.program
    if knows(program) or is_runner(program) or is_wrapper(program) or takes_text(program):
        return
    args = command.args
    if "--" in args and _starts_command(command, args[args.index("--") + 1 :]):
        yield Run(args[args.index("--") + 1 :])
        return
    for at, (before, word) in enumerate(pairwise(["", *args[:_MAX_OWN_WORDS]])):
        if before in _BEFORE_CODE and _starts_command(command, word.split()):
            yield Run(word, via=command.program)
            return
        if word in TAKES_NAME.split() or (word == "rm" and _is_own_verb(command, before, args[at + 1 :])):
            return
        if _starts_command(command, args[at:]):
            yield Run(args[at:])
            return


def _is_own_verb(command: Command, before: str, rest: list[str]) -> bool:
    """Tell a tool's own `rm` from the program: it follows a noun, or what it removes is no file."""
    if names_resource([before]):
        return True
    if all(word.startswith("-") for word in rest):  # the files come from its input
        return False
    site, path = command.scope.site, command.scope.path
    return not any(word.startswith(("-r", "/")) or not known(word) or any(site.matching(path(word))) for word in rest)


def _starts_command(command: Command, words: list[str]) -> bool:
    """A program's name that is also a file or a folder here is more likely that."""
    if len(words) < 2:
        return False
    name = words[0]
    is_program = knows(name) or is_runner(name) or name in _SHELLS
    return is_program and not os.path.exists(command.scope.path(name))
