"""Print a unified diff."""

import os
import sys

import click

from belay.base.text import clean

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def print_patch(patch: bytes) -> None:
    """Print *patch* exactly when it is piped. A terminal gets colours, and none of the files' own escapes."""
    if not sys.stdout.isatty():
        click.echo(patch, nl=False)
        return
    for line in clean(patch.decode(errors="replace")).splitlines():
        click.secho(line, fg=None if os.environ.get("NO_COLOR") else _COLOURS.get(line[:1]))
