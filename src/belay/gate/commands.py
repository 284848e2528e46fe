"""Put each simple command of a shell line to the rules and to the user's patterns."""

import re
from collections.abc import Iterable

from belay.gate import behind, rules
from belay.gate.belongings import Belongings
from belay.gate.finding import CONTROL, DOWNLOAD_RUN, TOO_LARGE, UNREADABLE, Finding, Place
from belay.gate.marks import action_of, mark_of, seal_of
from belay.gate.patterns import Patterns
from belay.gate.ruling import Ruling
from belay.gate.territory import Territory
from belay.shell.command import Command
from belay.shell.limits import LimitError
from belay.shell.reader import Reader
from belay.shell.site import Site
from belay.shell.steps import Blind, Program, Run, Step
from belay.shell.unknown import shown
from belay.tasks import runners

MAX_PART = 2000
_BLIND_LABELS = {"download": DOWNLOAD_RUN, "unknown": UNREADABLE, "limit": TOO_LARGE}


def review(text: str, place: Place) -> Ruling:
    """Rule on the shell code *text*."""
    reading = _Reading(place)
    try:
        Reader(reading.site, place.cwd, reading.judge, reading.follow).read(text)
        reading.apply_spanning_patterns(text)
    except LimitError as error:
        # What was not read may disarm the loop, so no override lifts this.
        reading.found.append(Finding(TOO_LARGE, f"cannot be read: {error}", text[:MAX_PART], protected=True))
    return reading.ruling()._replace(containers=tuple(reading.belongings.started))


class _Reading:
    def __init__(self, place: Place) -> None:
        self.site = Site(place.root, place.env)
        self.found: list[Finding] = []
        self.belongings = Belongings(place)
        self._accepted = place.accepted
        self._territory = Territory(place, self.site)
        self._patterns = Patterns(place.config)
        self._asked: set[Finding] = set()
        self._commands: list[Command] = []
        self._recipes: list[str] = []
        self._task_files: set[str] = set()

    def ruling(self) -> Ruling:
        if all(finding.unless_saved or finding.freed for finding in self.found):
            return Ruling.of(self.found)
        # Of a task file only the recipes that run count: a release changes the version beside them.
        files = [path for path in self.site.files_read if path not in self._task_files]
        return Ruling.of(self.found, seal_of(self._recipes, files) if self._recipes or files else "")

    def judge(self, command: Command, blind: Blind | None) -> None:
        """Note what *command* does. *blind* is something that it runs and that cannot be read."""
        asked = self._patterns.asks(command.source, " ".join(command.argv))
        self._commands.append(command)
        self._asked.update(asked)
        if blind:
            self._note(command, [Finding(_BLIND_LABELS[blind.cause], blind.why)])
        else:
            found = [*rules.judge(command, self._territory)] or self.belongings.judge(command)
            self._note(command, [*found, *asked])

    def follow(self, command: Command) -> list[Run | Blind]:
        """Return what *command* goes on to run. With nothing behind it, its own words are all there is to go by."""
        steps: list[Step] = runners.steps(command) or list(behind.wrapped_by_unknown(command))
        if not any(map(_is_sure_to_run, steps)):
            self._note(command, rules.judge_by_words(command))
        followed: list[Run | Blind] = []
        for step in steps:
            if isinstance(step, Program):
                followed += self._follow_program(step, command)
            elif isinstance(step, Blind) or not step.guessed or rules.knows(step.code[0]):
                followed.append(step)
            if isinstance(step, Run) and step.task:
                self._recipes.append(str(step.code))
                self._task_files.add(step.file)
        return followed

    def apply_spanning_patterns(self, text: str) -> None:
        """Apply the ask patterns that match no single command, such as one for a pipeline or a heredoc."""
        asked = [finding for finding in self._patterns.asks(text) if finding not in self._asked]
        if asked and not (self._commands and all(map(self._freed, self._commands))):
            self.found += [finding._replace(part=text[:MAX_PART]) for finding in asked]

    def _follow_program(self, program: Program, command: Command) -> Iterable[Run]:
        from belay.gate.programs.libraries import drives_belay

        code = behind.source_of(program, command)
        if not program.path and drives_belay(code):
            why = "calls belay's own code, which can disarm the loop"
            self._note(command, [Finding(CONTROL, why, protected=True)])
        return behind.calls_in(code, program, command)

    def _note(self, command: Command, given: Iterable[Finding]) -> None:
        scope = command.scope
        # Real scripts are full of values that only a run would give. Asking about each would stall every build.
        findings = [finding for finding in given if not (finding.label == UNREADABLE and scope.in_file)]
        if not findings:
            return
        is_freed = self._freed(command)
        action = action_of(command)
        part, *via = (shown(text[:MAX_PART]) for text in (command.source, *scope.via))
        for finding in findings:
            mark = mark_of(finding, action, scope)
            if finding.protected or mark not in self._accepted:
                self.site.allowance.step()
                placed = finding._replace(part=part, via=tuple(via), hidden=scope.in_file, mark=mark)
                self.found.append(placed._replace(freed=is_freed and not finding.protected))

    def _freed(self, command: Command) -> bool:
        """An override for a command frees what lies behind its name, but not what it is substituted into."""
        typed = (re.split(r"[$<]\(", text)[0] for text in (command.source, *command.scope.via))
        return self._patterns.frees(" ".join(command.argv), *typed)


def _is_sure_to_run(step: Step) -> bool:
    if isinstance(step, Run):
        return bool(step.code) and not step.guessed
    return isinstance(step, Blind)
