"""Printing, shared by every verb."""

import json
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def console(*, stderr: bool = False) -> "Console":
    """Return a rich console that never reads users' text as markup."""
    from rich.console import Console  # rich is slow to import, and JSON output does without it

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
