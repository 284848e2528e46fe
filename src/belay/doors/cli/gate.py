"""`belay gate`: see what the gate would do, with no loop armed."""

import sys
import time
from pathlib import Path

import click

from belay.base import config
from belay.doors.cli.output import json_option, print_json
from belay.engines.backup import TreeAsItIs
from belay.gate.judge import Place, judge_call, pattern_warnings
from belay.project.root import project_root
from belay.project.settings import load as load_project
from belay.views.released.gate import explained


@click.group()
def gate() -> None:
    """See which commands the gate sends to you."""


@gate.command()
@click.argument("command")
@click.option(
    "--cwd",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    metavar="DIR",
    help="The folder that the command would run in. The project is the git repository around it.",
)
@json_option
def explain(command: str, cwd: Path, as_json: bool) -> None:
    """Say whether COMMAND would ask, and why. It is never run. Give - to read it from standard input."""
    if command == "-":
        command = sys.stdin.buffer.read().decode(errors="replace")
    settings = config.load()
    if project := load_project(cwd):
        settings = settings._replace(ask_patterns=settings.ask_patterns + project.ask_patterns)
    root = project_root(cwd)
    place = Place(root, str(cwd), settings, backup=TreeAsItIs(root), armed_at=time.time())
    finding = judge_call("Bash", {"command": command}, place)
    warnings = [*settings.warnings, *pattern_warnings(settings)]
    if not settings.gate_enabled:
        warnings.append("gate_enabled is false in config.json, so a loop would not ask about anything.")
    if as_json:
        print_json(explained(finding, root=root, warnings=warnings))
        return
    for warning in warnings:
        click.echo(f"belay: {warning}", err=True)
    click.echo(f"ask [{finding.label}] {finding.line()}" if finding else "pass")
