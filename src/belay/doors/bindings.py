"""For each command of model/commands.py: the operation that does it, and the views of its reply.

They are named, not imported, so that a door loads only the one that it runs.
"""

import importlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from belay.base.config import Config
from belay.base.jsonish import Json
from belay.engines.context import Context, Watcher
from belay.model.caller import Caller
from belay.model.commands import Command
from belay.model.parameters import bind
from belay.operations import lookup
from belay.operations.opening import open_context
from belay.store.database import StoreError


class Binding(NamedTuple):
    operation: str  # in belay.operations
    view: str  # in belay.views for text, and under the same name in belay.views.released for JSON
    without_store: str = ""  # the operation to fall back on when the database is unusable
    succeeded: Callable[["Answer"], bool] = lambda answer: True  # decides the exit status


BINDINGS = {
    "create": Binding("arm.arm", "arming.armed"),
    "amend": Binding("amend.amend", "amendments.amended"),
    "status": Binding("status.status", "status.status"),
    "assess": Binding("assess.assess", "changes.assessed", succeeded=lambda answer: answer.reply.passing),
    "list": Binding("listing.list_loops", "lists.loops"),
    "pause": Binding("control.pause", "changes.paused"),
    "resume": Binding("control.resume", "changes.resumed"),
    "disarm": Binding("control.disarm", "changes.disarmed", without_store="control.disarm_without_store"),
    "report": Binding(
        "report.report",
        "report.report",
        succeeded=lambda answer: "exit_status" not in answer.switches or answer.reply.loop.state == "converged",
    ),
    "restore": Binding("restore.restore", "restores.restored", succeeded=lambda answer: answer.reply.is_complete),
    "diff": Binding("diff.diff", "restores.diff"),
    "approve": Binding("approvals.approve", "approvals.decided"),
    "reject": Binding("approvals.reject", "approvals.decided"),
    "propose": Binding("proposals.scan.propose", "lists.proposals"),
}

# These choose how a reply is shown, so the operation does not get them.
SWITCHES = ("markdown", "exit_status")


class Answer(NamedTuple):
    binding: Binding
    reply: Any
    switches: Sequence[str] = ()

    def json(self) -> Json:
        fields: Json = resolve(f"views.released.{self.binding.view}")(self.reply)
        return fields

    def text(self) -> str:
        module, _, function = self.binding.view.rpartition(".")
        text: str = resolve(f"views.{module}.{'markdown' if self.is_markdown else function}")(self.reply)
        return text

    @property
    def is_markdown(self) -> bool:
        return "markdown" in self.switches


def resolve(name: str) -> Any:
    module, _, function = name.rpartition(".")
    return getattr(importlib.import_module(f"belay.{module}"), function)


def run(command: Command, given: Mapping[str, Sequence[str]], context: Context) -> Answer:
    """Run *command* with the text *given* for each of its flags."""
    arguments = bind(command.every_parameter, given)
    if context.caller.actor != "user":
        _refuse_the_users_flags(command, arguments)
    switches = [name for name in SWITCHES if arguments.pop(name, False)]
    binding = BINDINGS[command.name]
    return Answer(binding, resolve(f"operations.{binding.operation}")(context, **arguments), switches)


def open_and_run(
    command: Command, given: Mapping[str, Sequence[str]], config: Config, caller: Caller, watcher: Watcher
) -> Answer:
    try:
        with open_context(config, caller, watcher) as context:
            return run(command, given, context)
    except StoreError as error:
        return without_store(command, caller, error)


def without_store(command: Command, caller: Caller, error: StoreError) -> Answer:
    binding = BINDINGS[command.name]
    if not binding.without_store:
        raise error
    return Answer(binding, resolve(f"operations.{binding.without_store}")(caller, error))


def _refuse_the_users_flags(command: Command, arguments: Mapping[str, Any]) -> None:
    for parameter in command.parameters:
        if parameter.users_only and parameter.field in arguments:
            raise lookup.only_the_user(f"give {parameter.flag}", f"/{command.slash} with {parameter.flag}")
