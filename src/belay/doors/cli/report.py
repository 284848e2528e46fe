"""`belay report`."""

import sys
from functools import partial

import click

from belay.doors.cli.operations import respond
from belay.doors.cli.output import json_option
from belay.loop.report import report as read_report
from belay.views.report import report_markdown, report_text


@click.command()
@click.argument("name", metavar="[LOOP]", required=False)
@click.option("--session-id", metavar="ID", help="Report on this session's last loop.")
@click.option("--markdown", is_flag=True, help="Print it for a pull request.")
@click.option("--exit-status", is_flag=True, help="Exit 0 only if the loop converged.")
@json_option
def report(name: str | None, session_id: str | None, markdown: bool, exit_status: bool, as_json: bool) -> None:
    """Show what happened in a loop."""
    view = report_markdown if markdown else report_text
    record = respond(partial(read_report, name=name, session_id=session_id), view, as_json=as_json, verbatim=markdown)
    sys.exit(1 if exit_status and record["status"] != "converged" else 0)
