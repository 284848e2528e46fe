"""The verbs that come from the table of operations."""

import sys
from collections.abc import Iterator
from typing import Any

import click

from belay.base import config as config_file
from belay.doors import bindings
from belay.doors.cli.output import print_json, print_text
from belay.doors.cli.patches import print_patch
from belay.doors.cli.running import failures_as_json, showing_progress, terminal_caller
from belay.model import parameters as kinds
from belay.model.commands import COMMANDS, Command

# Piped, these print the same JSON as their MCP tools.
_JSON_WHEN_PIPED = ("loop", "propose")


def verb(name: str) -> click.Command:
    """Return the top-level verb with this name, which may be a group such as `loop`."""
    members = [command for command in COMMANDS.values() if command.verb.split()[0] == name]
    if members[0].verb == name:
        return _command(members[0])
    commands = [_command(member) for member in members]
    names = [str(command.name) for command in commands]
    return click.Group(name, commands, help=f"{', '.join(names[:-1])} or {names[-1]} loops.".capitalize())


def _command(command: Command) -> click.Command:
    def callback(*, as_json: bool, operand: str | tuple[str, ...] | None = None, **options: Any) -> None:
        given = {f"--{key.replace('_', '-')}": _texts(value) for key, value in options.items()}
        if command.operand and operand:
            given[command.operand.flag] = _texts(operand)
        is_piped = command.verb.split()[0] in _JSON_WHEN_PIPED and not sys.stdout.isatty()
        respond(command, given, as_json=as_json or is_piped)

    return click.Command(command.verb.split()[-1], callback=callback, params=[*_params(command)], help=command.help)


def _params(command: Command) -> Iterator[click.Parameter]:
    if operand := command.operand:
        count = -1 if operand.kind is kinds.TEXTS else 1
        yield click.Argument(["operand"], metavar=f"[{operand.metavar}]", required=False, nargs=count)
    for parameter in command.parameters:
        if parameter.kind is kinds.SWITCH:
            yield click.Option([parameter.flag], is_flag=True, help=parameter.help)
        else:
            yield click.Option([parameter.flag], multiple=True, metavar=parameter.metavar, help=parameter.help)
    yield click.Option(["--json", "as_json"], is_flag=True, help="Print JSON.")


def _texts(value: bool | str | tuple[str, ...]) -> tuple[str, ...]:
    if isinstance(value, bool):
        return ("",) if value else ()
    return (value,) if isinstance(value, str) else value


def respond(command: Command, given: dict[str, tuple[str, ...]], *, as_json: bool) -> None:
    with failures_as_json(as_json), showing_progress() as watcher:
        answer = bindings.open_and_run(command, given, config_file.load(), terminal_caller(), watcher)
    if as_json:
        print_json(answer.json())
    elif answer.is_markdown:
        print(answer.text())
    elif command.name == "diff" and answer.reply.patch is not None:
        print_patch(answer.reply.patch)
    else:
        print_text(answer.text())
    sys.exit(0 if answer.binding.succeeded(answer) else 1)
