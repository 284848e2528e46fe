"""The terminal door."""

import importlib
import sys

import click

from belay import __version__
from belay.base.errors import BelayError, UsageError
from belay.model.commands import COMMANDS
from belay.protect import swap

_TABLED = dict.fromkeys(command.verb.split()[0] for command in COMMANDS.values())

# The verbs that are not in the table of operations. Each one's module is imported only when it runs.
VERBS = {
    "watch": "watch",
    "log": "log",
    "gate": "gate",
    "init": "init",
    "install": "install",
    "uninstall": "install",
    "bundle": "install",
    "doctor": "doctor",
    "demo": "demo",
    "statusline": "host",
    "mcp": "host",
    "hook": "host",
}


class Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_TABLED, *VERBS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _TABLED:
            from belay.doors.cli.generated import verb

            return verb(cmd_name)
        if cmd_name not in VERBS:
            return None
        command: click.Command = getattr(importlib.import_module(f"belay.doors.cli.{VERBS[cmd_name]}"), cmd_name)
        return command


@click.group(cls=Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="belay %(version)s")
def belay() -> None:
    """Keep Claude Code working until your checks pass."""
    try:
        swap.recover()
    except (BelayError, OSError) as error:
        click.echo(f"belay: {error}", err=True)


def run() -> None:
    try:
        belay(prog_name="belay")
    except Exception as error:
        from belay.base.crashes import explain

        click.echo(f"belay: {explain(error)}", err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
