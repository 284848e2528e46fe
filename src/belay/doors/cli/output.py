"""Printing, shared by every verb."""

import json
import os
import re
import shutil
import textwrap
from typing import TYPE_CHECKING

import click

from belay.views.parts import FAIL, PASS

if TYPE_CHECKING:
    from rich.console import Console

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def console(*, stderr: bool = False) -> "Console":
    """Return a rich console that never reads users' text as markup."""
    from rich.console import Console  # rich is slow to import, and JSON output does without it

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_text(text: str) -> None:
    """Print a view, wrapped to the terminal, in colour if that is a terminal and NO_COLOR is not set."""
    width = shutil.get_terminal_size().columns
    lines = "\n".join(_wrapped(line, width) for line in text.split("\n"))
    if not os.environ.get("NO_COLOR"):
        headline, newline, body = lines.partition("\n")
        for mark, colour in ((PASS, "green"), (FAIL, "red")):
            body = body.replace(mark, click.style(mark, fg=colour))
        lines = click.style(headline, bold=headline.startswith("belay:")) + newline + body
    click.echo(lines)  # click drops the colours when the output is piped


def _wrapped(line: str, width: int) -> str:
    """A command stays whole, so that it can be pasted. Other lines hang under their last column."""
    if len(line) <= width or line.lstrip().startswith("$ "):
        return line
    start = re.match(r" *\| |.{0,24}  | *", line)
    lead = start[0] if start else ""
    hang = lead if lead.endswith("| ") else " " * (len(lead) or 2)
    return textwrap.fill(line, width, subsequent_indent=hang, break_long_words=False, break_on_hyphens=False)
