"""Put each simple command of a shell line to the rules and to the user's patterns."""

import re

from belay.gate import behind, rules
from belay.gate.finding import CONTROL, DOWNLOAD_RUN, TOO_LARGE, UNREADABLE, Finding, Place
from belay.gate.patterns import Patterns
from belay.gate.territory import Territory
from belay.shell.command import Command
from belay.shell.limits import LimitError
from belay.shell.reader import Reader
from belay.shell.site import Site
from belay.shell.steps import Blind, Program, Run
from belay.shell.unknown import shown
from belay.tasks import runners

_BLIND_LABELS = {"download": DOWNLOAD_RUN, "unknown": UNREADABLE, "limit": TOO_LARGE}
MAX_PART = 2000


def findings(text: str, place: Place) -> list[Finding]:
    """Return what *text* would do that goes to the user, in the order in which it would happen."""
    review = _Review(Patterns(place.config), Territory(place))
    try:
        Reader(Site(place.root, place.env), place.cwd, review.judge, review.follow).read(text)
    except LimitError as error:
        # What was not read may disarm the loop, so no override lifts this.
        return [*review.found, Finding(TOO_LARGE, f"cannot be read: {error}", text[:MAX_PART], protected=True)]
    return review.found + review.spanning(text)


class _Review:
    def __init__(self, patterns: Patterns, territory: Territory) -> None:
        self._territory = territory
        self.found: list[Finding] = []
        self._patterns = patterns
        self._asked: set[Finding] = set()
        self._commands: list[Command] = []

    def judge(self, command: Command, blind: Blind | None) -> None:
        """Note what *command* does. *blind* is something that it runs and that cannot be read."""
        asked = self._patterns.asks(command.source, " ".join(command.argv))
        self._commands.append(command)
        self._asked.update(asked)
        if blind:
            self._note(command, Finding(_BLIND_LABELS[blind.cause], blind.why))
        else:
            self._note(command, *rules.judge(command, self._territory), *asked)

    def follow(self, command: Command) -> list[Run | Blind]:
        followed: list[Run | Blind] = []
        steps = runners.steps(command) or list(behind.wrapped_by_unknown(command))
        for step in steps:
            if isinstance(step, Program):
                from belay.gate.inline import drives_belay

                if drives_belay(step.code):
                    why = "calls belay's own code, which can disarm the loop"
                    self._note(command, Finding(CONTROL, why, protected=True))
                followed += behind.calls_in(step, command)
            elif isinstance(step, Blind) or not step.guessed or rules.knows(step.code[0]):
                followed.append(step)
        own = runners.is_runner(command.program) or command.program in ("xargs", "parallel", "gfind", "fdfind")
        if not steps and not own and (guess := rules.judge_unknown(command)):
            self._note(command, guess)
        return followed

    def _note(self, command: Command, *findings: Finding) -> None:
        scope = command.scope
        for finding in findings:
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
