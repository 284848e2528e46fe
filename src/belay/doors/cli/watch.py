"""`belay watch`."""

import sys
import time
from contextlib import suppress

import click
from rich.console import Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from belay.doors.cli.generated import respond
from belay.doors.cli.output import console, json_option
from belay.doors.cli.running import terminal_context
from belay.model.commands import COMMANDS
from belay.operations.listing import list_loops
from belay.store import log
from belay.views.lists import loop_table
from belay.views.parts import clock
from belay.views.states import wording

_RECENT = 5


@click.command()
@json_option
def watch(as_json: bool) -> None:
    """Follow every loop on this machine, live. Piped, it prints them once."""
    if as_json or not sys.stdout.isatty():
        respond(COMMANDS["list"], {}, as_json=as_json)
        return
    screen = console()
    with suppress(KeyboardInterrupt), Live(console=screen, screen=True, auto_refresh=False) as live:
        while True:
            live.update(_frame(rows=max(screen.height - _RECENT - 5, 1)), refresh=True)
            time.sleep(1)


def _frame(*, rows: int) -> Group:
    with terminal_context() as context:
        listed = list_loops(context)
        recent = log.entries(context.store, limit=_RECENT)
    table = Table(box=None, pad_edge=False)
    shown = listed.rows[:rows]
    headings, *lines = loop_table(shown) or [()]
    for heading in headings:
        table.add_column(heading, no_wrap=True, max_width=26)
    for row, (slug, state, *figures) in zip(shown, lines, strict=True):
        table.add_row(Text(slug), Text(state, wording(row.loop.state).colour), *map(Text, figures))
    title = Text(f"belay at {time.strftime('%H:%M:%S')}. Ctrl-C leaves.", "bold")
    decisions = [f"{clock(entry.at)}  {entry.policy} {entry.answer}: {entry.reason}" for entry in recent]
    latest = [Text(line, "dim", no_wrap=True, overflow="ellipsis") for line in decisions]
    return Group(title, Text(), table if listed.rows else Text("There are no loops yet."), Text(), *latest)
