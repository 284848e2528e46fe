"""`belay demo`."""

import click

from belay.doors.cli.output import json_option, print_json, print_text
from belay.doors.demo.play import play


@click.command()
@json_option
def demo(as_json: bool) -> None:
    """Play one loop on a tiny broken project. It needs no Claude account."""
    if as_json:
        print_json({"ok": True, "lines": [line._asdict() for line in play()]})
        return
    print_text("belay: a demo. The agent is a script; the hooks, checks and gate are real.\n")
    for speaker, text in play():
        first, *rest = text.removeprefix("belay: ").split("\n")
        print_text("\n".join([f"{speaker:>5}  {first}", *(f"       {line.strip()}" for line in rest)]))
