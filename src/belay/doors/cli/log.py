"""`belay log`."""

import time
from datetime import datetime

import click

from belay.base.durations import parse_duration
from belay.base.errors import UsageError
from belay.doors.cli.output import json_option, print_json, print_text
from belay.doors.cli.running import failures_as_json, terminal_context
from belay.store import log as decisions
from belay.views import lists
from belay.views.released import lists as released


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
    with failures_as_json(as_json), terminal_context() as context:
        found = decisions.entries(context.store, limit=limit, session=session, policy=policy, since=since, until=until)
    if as_json:
        print_json(released.decisions(found))
    else:
        print_text(lists.decisions(found))
