"""The shape of a rule. Every rule carries commands that it `asks` about and `passes`, and one test runs them all."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from belay.gate.hosts import host_of, is_local
from belay.shell.command import Command, is_one_of
from belay.shell.unknown import UNKNOWN

_ENDPOINTS = """--registry --repository-url --publish-url --endpoint-url --endpoint --address -address --host --server
    --bootstrap-server --url --rpc-url --network"""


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

    def covers(self, command: Command) -> bool:
        """Tell whether this rule has a say about the subcommand, whatever its flags are."""
        return not self.verbs or command.after(self.verbs) is not None

    def matches(self, command: Command) -> bool:
        if not self.covers(command) or (self.verbs and command.args[-1] == "-h"):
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


def is_remote(command: Command, address: str) -> bool:
    """On a machine reached through ssh, loopback is that machine."""
    return command.scope.machine == "remote" or not is_local(address) or address.startswith(UNKNOWN)


def leaves_machine(command: Command) -> bool:
    """A client talks to its service, unless it is pointed at a stand-in on this machine."""
    endpoint = command.split(_ENDPOINTS).value(_ENDPOINTS)
    return not endpoint or is_remote(command, endpoint)


def reaches_out(command: Command, urls: list[str]) -> bool:
    # In a container, a bare name such as `api` is a service beside it.
    beside = command.scope.machine == "container"
    return any(is_remote(command, url) and not (beside and "." not in host_of(url)) for url in urls)
