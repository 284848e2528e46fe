"""The shape of a rule. Every rule carries commands that it `asks` about and `passes`, and one test runs them all."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from belay.gate.shell.command import Command, is_one_of


class Rule(NamedTuple):
    """Asks when one of *programs* is given one of *verbs*, one of the flags it *needs*, and *when* agrees.

    *verbs* is written as `"publish, tag add|rm|set-*"`; none means any use of the program. A flag in *unless*
    makes the command harmless, and so do `--help` and `--dry-run`, for every rule.
    """

    programs: str
    verbs: str
    why: str
    asks: Sequence[str]
    passes: Sequence[str]
    needs: str = ""
    unless: str = ""
    when: Callable[[Command], bool] | None = None

    def matches(self, command: Command) -> bool:
        if self.verbs and (command.after(self.verbs) is None or command.args[-1] == "-h"):
            return False
        if (self.needs and not command.has(self.needs)) or command.has(self.unless):
            return False
        return self.when is None or self.when(command)


def mentions(words: str, *, but: str = "") -> Callable[[Command], bool]:
    """For tools whose verb can stand anywhere. The first argument found in either list decides."""

    def test(command: Command) -> bool:
        wanted, harmless = words.split(), but.split()
        for arg in command.args:
            if is_one_of(arg, harmless):
                return False
            if is_one_of(arg, wanted):
                return True
        return False

    return test


def except_for(verbs: str) -> Callable[[Command], bool]:
    return lambda command: command.after(verbs) is None
