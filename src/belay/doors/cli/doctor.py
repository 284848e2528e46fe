"""`belay doctor`."""

import sys
from pathlib import Path

import click

from belay.doors.cli.install import config_dir_option, use_config_dir
from belay.doors.cli.output import console, json_option, print_json
from belay.operations.doctor import report
from belay.operations.doctor.finding import Finding, healthy
from belay.views.released import setting_up

_COLOURS = {"ok": "green", "info": None, "warning": "yellow", "problem": "red"}


@click.command()
@config_dir_option
@json_option
def doctor(config_dir: Path | None, as_json: bool) -> None:
    """Check the wiring, and prove that belay holds and gates.

    Exits 1 if something keeps belay from working.
    """
    use_config_dir(config_dir)
    findings = report.examine(Path.cwd())
    if as_json:
        print_json(setting_up.doctor(findings))
    else:
        print_findings(findings)
    sys.exit(0 if healthy(findings) else 1)


def print_findings(findings: list[Finding]) -> None:
    out = console()
    for finding in findings:
        out.print(report.MARKS[finding.level], style=_COLOURS[finding.level], end=" ")
        out.print(report.describe(finding), soft_wrap=True)
    out.print(f"\n{report.verdict(findings)}")
