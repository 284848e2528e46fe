"""Put each simple command of a shell line to the rules and to the user's patterns."""

import re

from belay.gate import rules
from belay.gate.finding import TOO_LARGE, UNREADABLE, Finding, LimitError, Place
from belay.gate.patterns import Patterns
from belay.gate.shell.command import Command
from belay.gate.shell.reader import Reader
from belay.gate.territory import Territory
from belay.gate.unknown import shown

MAX_PART = 2000


def findings(text: str, place: Place) -> list[Finding]:
    """Return what *text* would do that goes to the user, in the order in which it would happen."""
    review = _Review(Patterns(place.config))
    try:
        Reader(Territory(place), place.cwd, review.judge).read(text)
    except (LimitError, RecursionError) as error:
        cause = error if isinstance(error, LimitError) else "it is nested too deeply"
        # What was not read may disarm the loop, so no override lifts this.
        return [*review.found, Finding(TOO_LARGE, f"cannot be read: {cause}", text[:MAX_PART], protected=True)]
    return review.found + review.spanning(text)


class _Review:
    def __init__(self, patterns: Patterns) -> None:
        self.found: list[Finding] = []
        self._patterns = patterns
        self._asked: set[Finding] = set()
        self._commands: list[Command] = []

    def judge(self, command: Command, seen: Finding | None) -> None:
        """Note what *command* does. *seen* is what the reader itself noticed about it."""
        scope = command.scope
        asked = self._patterns.asks(command.source, " ".join(command.argv))
        self._commands.append(command)
        self._asked.update(asked)
        for finding in (seen,) if seen else (*rules.judge(command), *asked):
            # Real scripts are full of values that only a run would give. Asking about each would stall every build.
            if finding.label == UNREADABLE and scope.in_file:
                continue
            if finding.protected or not self._freed(command):
                part, *via = (shown(text[:MAX_PART]) for text in (command.source, *scope.via))
                self.found.append(finding._replace(part=part, via=tuple(via)))

    def spanning(self, text: str) -> list[Finding]:
        """Apply the ask patterns that match no single command, such as one for a pipeline or a heredoc."""
        asked = [finding for finding in self._patterns.asks(text) if finding not in self._asked]
        if asked and self._commands and all(map(self._freed, self._commands)):
            return []
        return [finding._replace(part=text[:MAX_PART]) for finding in asked]

    def _freed(self, command: Command) -> bool:
        """An override for a command frees what lies behind its name, but not what it is substituted into."""
        typed = (re.split(r"[$<]\(", text)[0] for text in (command.source, *command.scope.via))
        return self._patterns.frees(" ".join(command.argv), *typed)
