"""`belay assess` and `belay restore`."""

import sys
from functools import partial

import click

from belay.base.config import Config
from belay.base.jsonish import Json
from belay.doors.cli.operations import respond, showing_progress
from belay.doors.cli.output import json_option
from belay.loop import assess as operations
from belay.model.loop import Caller
from belay.store.database import Store
from belay.views.changes import assessed_text, restored_text


@click.command()
@click.argument("name", metavar="[LOOP]", required=False)
@json_option
def assess(name: str | None, as_json: bool) -> None:
    """Run a loop's checks now. Exits 1 if any fails."""

    def operation(store: Store, config: Config, caller: Caller) -> Json:
        with showing_progress() as watcher:
            return operations.assess(store, config, caller, name, watcher)

    sys.exit(0 if respond(operation, assessed_text, as_json=as_json)["passing"] else 1)


@click.command()
@click.argument("files", nargs=-1)
@json_option
def restore(files: tuple[str, ...], as_json: bool) -> None:
    """Put protected files back as they were at arming.

    With no FILES, it restores those that weaken the checks, source files aside.
    """
    respond(partial(operations.restore, files=files), restored_text, as_json=as_json)
