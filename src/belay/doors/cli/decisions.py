"""`belay approve` and `belay log`."""

import time
from datetime import datetime
from functools import partial

import click

from belay.base.durations import parse_duration
from belay.base.errors import UsageError
from belay.base.jsonish import Json
from belay.doors.cli.operations import respond
from belay.doors.cli.output import json_option
from belay.store import log as decisions
from belay.store.database import Store
from belay.views.lists import log_text, pending_text


@click.command()
@click.argument("name", metavar="[ID]", required=False)
@json_option
def approve(name: str | None, as_json: bool) -> None:
    """List what waits for you, or approve one item."""
    from belay.loop import approvals
    from belay.views.changes import approved_text

    if name:
        respond(partial(approvals.approve, name=name), approved_text, as_json=as_json)
    else:
        respond(lambda store, *_: approvals.pending(store), pending_text, as_json=as_json)


def _moment(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return datetime.fromisoformat(text).timestamp() if "-" in text else time.time() - parse_duration(text)
    except (ValueError, OverflowError, UsageError) as error:
        raise click.BadParameter("give an age such as 2h, or a time such as 2027-01-02T09:00.") from error


@click.command()
@click.option("--session-id", "--session", "session", metavar="ID", help="A session's id, or its start.")
@click.option("--policy", type=click.Choice(decisions.POLICIES))
@click.option("--since", metavar="WHEN", callback=_moment, help="An age such as 2h, or a time.")
@click.option("--until", metavar="WHEN", callback=_moment, help="The same.")
@click.option("--limit", type=click.IntRange(1, decisions.MAX_ROWS), default=50, help="Show the last N (50).")
@json_option
def log(
    session: str | None, policy: str | None, since: float | None, until: float | None, limit: int, as_json: bool
) -> None:
    """Show belay's decisions, oldest first."""

    def operation(store: Store, *unused: object) -> Json:
        found = decisions.entries(store, limit=limit, session=session, policy=policy, since=since, until=until)
        return {"entries": [entry._asdict() for entry in found]}

    respond(operation, log_text, as_json=as_json)
