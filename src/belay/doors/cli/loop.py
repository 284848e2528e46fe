"""`belay loop`: create, list, pause, resume and disarm. Piped, each prints the same JSON as its MCP tool."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from belay.base.config import Config
from belay.base.jsonish import Json
from belay.doors.cli.operations import json_if_piped, respond, showing_progress
from belay.doors.cli.output import json_option, offset_option
from belay.loop import control
from belay.loop.request import FLAGS, from_flags
from belay.model.loop import Caller
from belay.store.database import Store
from belay.views import changes


def _named(command: Callable[..., None]) -> Callable[..., None]:
    """The loop may be named by position or with --goal. With neither, it is the one at hand."""
    by_flag = click.option("--goal", metavar="LOOP", help="The same as the argument.")
    return click.argument("name", metavar="[LOOP]", required=False)(by_flag(json_option(command)))


def _arming_flags(command: Callable[..., None]) -> Callable[..., None]:
    for flag in reversed(FLAGS):
        kind: dict[str, Any] = {"multiple": True, "metavar": flag.value} if flag.value else {"is_flag": True}
        help_text = flag.help + " Repeat it for more." * flag.repeats
        command = click.option(flag.name, help=help_text, **kind)(command)
    return command


@click.group()
def loop() -> None:
    """Create, list, pause, resume or disarm loops."""


@loop.command()
@click.argument("name", metavar="[LOOP]", required=False)
@_arming_flags
@json_option
def create(name: str | None, as_json: bool, **options: bool | tuple[str, ...]) -> None:
    """Arm a loop, after running its checks once."""
    from belay.loop.arm import arm

    given = {f"--{key.replace('_', '-')}": [""] if value is True else value or () for key, value in options.items()}

    def operation(store: Store, config: Config, caller: Caller) -> Json:
        request = from_flags(given)
        with showing_progress() as watcher:
            return arm(store, config, caller, request._replace(goal=request.goal or name), watcher)

    respond(operation, changes.armed_text, as_json=json_if_piped(as_json))


@loop.command("list")
@offset_option
@json_option
def list_(offset: int, as_json: bool) -> None:
    """List the loops on this machine."""
    from belay.loop.listing import list_loops
    from belay.views.lists import loops_text

    respond(
        lambda store, config, _: list_loops(store, config, offset=offset), loops_text, as_json=json_if_piped(as_json)
    )


@loop.command()
@_named
@click.option("--note", help="Why, for whoever looks next.")
def pause(name: str | None, goal: str | None, note: str | None, as_json: bool) -> None:
    """Stop holding the agent. The gate stays on."""
    operation = partial(control.pause, name=name or goal, note=note)
    respond(operation, changes.paused_text, as_json=json_if_piped(as_json))


@loop.command()
@_named
def resume(name: str | None, goal: str | None, as_json: bool) -> None:
    """Hold the agent again, with fresh bounds."""
    respond(partial(control.resume, name=name or goal), changes.resumed_text, as_json=json_if_piped(as_json))


@loop.command()
@_named
def disarm(name: str | None, goal: str | None, as_json: bool) -> None:
    """End a loop and turn its gate off."""
    operation = partial(control.disarm, name=name or goal)
    respond(
        operation, changes.disarmed_text, as_json=json_if_piped(as_json), without_store=control.disarm_without_store
    )
