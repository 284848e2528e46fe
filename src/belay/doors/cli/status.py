"""`belay status` and `belay propose`."""

import os
from functools import partial

import click

from belay.base.config import Config
from belay.base.jsonish import Json
from belay.doors.cli.operations import json_if_piped, respond
from belay.doors.cli.output import json_option, offset_option
from belay.model.loop import Caller
from belay.store.database import Store


@click.command()
@click.argument("name", metavar="[LOOP]", required=False)
@click.option("--session-id", metavar="ID", help="Look from this session.")
@click.option("--cwd", metavar="DIR", help="Look from this folder.")
@json_option
def status(name: str | None, session_id: str | None, cwd: str | None, as_json: bool) -> None:
    """Show the loop here, its last results and the budget."""
    from belay.loop.status import status as read_status
    from belay.views.status import status_text

    def operation(store: Store, config: Config, caller: Caller) -> Json:
        seen_from = caller._replace(session_id=session_id or caller.session_id, cwd=os.path.realpath(cwd or "."))
        return read_status(store, config, seen_from, name)

    respond(operation, status_text, as_json=as_json)


@click.command()
@click.option("--dismiss", metavar="ID", help="Hide a proposal until its signal changes.")
@offset_option
@json_option
def propose(dismiss: str | None, offset: int, as_json: bool) -> None:
    """Show work that could use a loop."""
    from belay.operations.proposals import scan
    from belay.views.lists import proposals_text

    respond(partial(scan.propose, dismiss=dismiss, offset=offset), proposals_text, as_json=json_if_piped(as_json))
