"""The slash commands. The hook answers them itself, so they do not depend on the model."""

import shlex
from collections.abc import Callable

from belay.base.config import Config
from belay.base.errors import BelayError, UsageError
from belay.base.text import clean
from belay.doors import bindings
from belay.doors.hooks import slash_arguments, twins
from belay.doors.hooks.event import Event, Reply, shown
from belay.model import parameters as kinds
from belay.model.commands import BY_SLASH, Command
from belay.operations.opening import open_context
from belay.store.database import StoreError

_STARTS_WORK = ("create", "resume")
_QUICK = ("belay-status", "belay-list", "belay-pause", "belay-propose")


def needs_its_own_process(event: Event) -> bool:
    """Tell whether this is a command that may take long, or that needs the whole of the hook's environment."""
    return event.name == "user-prompt-expansion" and _name(event) not in _QUICK


def _name(event: Event) -> str:
    return event.text("command_name").removeprefix("belay:")


def at_command(event: Event, config: Config) -> Reply:
    name = _name(event)
    try:
        if name in BY_SLASH:
            return _run(BY_SLASH[name], event, config)
        return _run_wiring(_WIRING[name], event, config) if name in _WIRING else Reply()
    except BelayError as error:
        return shown(f"belay: {clean(str(error))}")


def _run(command: Command, event: Event, config: Config) -> Reply:
    try:
        with open_context(config, event.caller()) as context:
            if not twins.is_first(context.store, event):
                return Reply()
            if command.name in _STARTS_WORK:
                from belay.doors.hooks.slash_loop import start_work  # the others need no brief

                return start_work(command, _given(command, event), context, event)
            answer = bindings.run(command, _given(command, event), context)
    except StoreError as error:
        answer = bindings.without_store(command, event.caller(), error)
    return shown(f"belay: as Markdown\n{answer.text()}" if answer.is_markdown else answer.text())


def _given(command: Command, event: Event) -> dict[str, list[str]]:
    """Return the text that was typed for each flag. The words before the flags are the operand's."""
    takes_a_value = {parameter.flag: parameter.kind is not kinds.SWITCH for parameter in command.parameters}
    text, given = slash_arguments.split(event.text("command_args"), takes_a_value)
    operand = command.typed_text or command.operand
    if not text:
        return given
    if operand is None:
        raise UsageError(f"/{command.slash} takes only {', '.join(takes_a_value)}. Nothing was changed.")
    return {operand.flag: _words(text) if operand.kind is kinds.TEXTS else [text]} | given


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(f"cannot read that: {str(error).lower()}. Check the quotes.") from error


def _run_wiring(handler: Callable[[str], str], event: Event, config: Config) -> Reply:
    """These work without the database."""
    try:
        with open_context(config, event.caller()) as context:
            is_first = twins.is_first(context.store, event)
    except StoreError:
        is_first = True
    return shown(handler(event.text("command_args"))) if is_first else Reply()


def _doctor(arguments: str) -> str:
    from belay.operations.doctor import report

    return report.run()


def _setup(arguments: str) -> str:
    from belay.operations.install import setup

    text, given = slash_arguments.split(arguments, {"--statusline": False, "--dry-run": False})
    if text:
        raise UsageError("/belay-setup takes only --statusline and --dry-run. Nothing was changed.")
    return setup.run(statusline="--statusline" in given, dry_run="--dry-run" in given)


_WIRING = {"belay-doctor": _doctor, "belay-setup": _setup}
