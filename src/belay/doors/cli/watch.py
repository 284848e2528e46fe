"""`belay watch`."""

import sys
import time
from contextlib import suppress

import click
from rich.console import Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from belay.base import config as config_file
from belay.doors.cli.operations import respond
from belay.doors.cli.output import console, json_option
from belay.loop.listing import list_loops
from belay.store import log
from belay.store.database import open_store
from belay.views.lists import LOOP_HEADINGS, loop_cells, loops_text
from belay.views.parts import clock

_RECENT = 5
_COLOURS = {"active": "cyan", "converged": "green", "needs-review": "yellow", "stalled": "red", "exhausted": "red"}


@click.command()
@json_option
def watch(as_json: bool) -> None:
    """Follow every loop on this machine, live. Piped, it prints them once."""
    if as_json or not sys.stdout.isatty():
        respond(lambda store, config, _: list_loops(store, config), loops_text, as_json=as_json)
        return
    screen = console()
    with suppress(KeyboardInterrupt), Live(console=screen, screen=True, auto_refresh=False) as live:
        while True:
            live.update(_frame(rows=max(screen.height - _RECENT - 5, 1)), refresh=True)
            time.sleep(1)


def _frame(*, rows: int) -> Group:
    with open_store() as store:
        listed = list_loops(store, config_file.load())
        recent = log.entries(store, limit=_RECENT)
    table = Table(box=None, pad_edge=False)
    for heading in LOOP_HEADINGS:
        table.add_column(heading, no_wrap=True, max_width=26)
    for loop in listed["loops"][:rows]:
        slug, state, *figures = loop_cells(loop)
        table.add_row(Text(slug), Text(state, _COLOURS.get(state, "dim")), *map(Text, figures))
    title = Text(f"belay at {time.strftime('%H:%M:%S')}. Ctrl-C leaves.", "bold")
    decisions = [f"{clock(entry.at)}  {entry.policy} {entry.answer}: {entry.reason}" for entry in recent]
    lines = [Text(line, "dim", no_wrap=True, overflow="ellipsis") for line in decisions]
    return Group(title, Text(), table if listed["loops"] else Text("There are no loops yet."), Text(), *lines)
