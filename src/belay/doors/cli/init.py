"""`belay init`."""

from pathlib import Path

import click

from belay.base.text import one_line, plural
from belay.doors.cli.output import json_option, print_json
from belay.project import scaffold
from belay.views.released import init as released

_MOST_LEFT_OUT = 12


@click.command()
@json_option
def init(as_json: bool) -> None:
    """Find this project's checks and write belay.toml."""
    outcome = scaffold.write(Path.cwd())
    if as_json:
        print_json(released.outcome(outcome))
    else:
        click.echo("\n".join([*_checks(outcome), *_left_out(outcome), _next_step(outcome)]))


def _checks(outcome: scaffold.Outcome) -> list[str]:
    if not outcome.checks:
        return ["Found no test, lint or type command that a loop can use."]
    if outcome.created:
        lines = [f"Wrote belay.toml with {plural(len(outcome.checks), 'check')}:"]
    elif outcome.added:
        lines = [f"Added {plural(len(outcome.added), 'check')} to belay.toml:"]
    else:
        lines = ["belay.toml is up to date:"]
    sources = dict(outcome.added)
    for check in outcome.checks:
        mark = "+" if check in sources else " "
        line = f"  {mark} {one_line(check, 200)}"
        if sources.get(check):
            line += f"  (from {one_line(sources[check])})"
        lines.append(line)
    return lines


def _left_out(outcome: scaffold.Outcome) -> list[str]:
    if not outcome.left_out:
        return []
    lines = ["Left out:"]
    for command, why in outcome.left_out[:_MOST_LEFT_OUT]:
        lines.append(f"  - {one_line(command, 100)}  ({one_line(why, 200)})")
    if rest := outcome.left_out[_MOST_LEFT_OUT:]:
        lines.append(f"  and {len(rest)} more, which `belay init --json` lists")
    return lines


def _next_step(outcome: scaffold.Outcome) -> str:
    if not outcome.checks:
        return 'Name yours in belay.toml: checks = ["./test.sh"]'
    if outcome.missing_programs:
        programs = ", ".join(outcome.missing_programs)
        return f"Nothing was run. Before you arm a loop, put these on your PATH or remove their checks: {programs}"
    return "Nothing was run. In Claude Code, type /belay-loop and your objective."
