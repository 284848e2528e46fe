"""`belay init`."""

from pathlib import Path

import click

from belay.base.text import one_line, plural
from belay.doors.cli.output import json_option, print_json
from belay.project import scaffold


@click.command()
@json_option
def init(as_json: bool) -> None:
    """Find this project's checks and write belay.toml."""
    outcome = scaffold.write(Path.cwd())
    if as_json:
        print_json(outcome._asdict() | {"path": str(outcome.path)})
        return
    if not outcome.checks:
        click.echo('Found no test, lint or type command. Name yours in belay.toml: checks = ["./test.sh"]')
        return
    if outcome.created:
        click.echo(f"Wrote belay.toml with {plural(len(outcome.checks), 'check')}:")
    elif outcome.added:
        click.echo(f"Added {plural(len(outcome.added), 'check')} to belay.toml:")
    else:
        click.echo("belay.toml is up to date:")
    for check in outcome.checks:
        click.echo(f"  {'+' if check in outcome.added else ' '} {one_line(check, 200)}")
    click.echo("Nothing was run. In Claude Code, type /belay-loop and your objective.")
