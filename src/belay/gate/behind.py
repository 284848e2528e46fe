"""What the gate follows beyond the shell and the task runners: other languages, and words that may be a command."""

import shlex
from collections.abc import Iterator
from itertools import dropwhile

from belay.gate.rules import knows
from belay.shell.command import Command
from belay.shell.steps import Program, Run

_TAKE_TEXT = "echo printf grep egrep rg ag ls cat head tail wc diff man pytest tox nox sh bash xargs make just"


def calls_in(program: Program, command: Command) -> Iterator[Run]:
    """Yield, as commands, the calls in *program* that matter to the gate."""
    from belay.gate.inline import calls  # most commands run no other language

    for call in calls(program.code, command.scope):
        yield Run(call if isinstance(call, str) else shlex.join(call), program.interpreter, stdin="")


def wrapped_by_unknown(command: Command) -> Iterator[Run]:
    """Many tools take a command after `--`."""
    words = list(dropwhile(lambda word: word != "--", command.argv))[1:]
    takes_text = knows(command.program) or command.program in _TAKE_TEXT.split()
    if len(words) > 1 and not takes_text and (knows(words[0]) or words[0] in ("sh", "bash", "make")):
        yield Run(words)
