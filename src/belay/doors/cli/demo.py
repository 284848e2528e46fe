"""`belay demo`."""

import click

from belay.doors.cli.output import json_option, print_json, print_text
from belay.doors.demo import loop, metric, plan
from belay.doors.demo.stage import perform

_SCRIPTS = {"loop": loop.play, "plan": plan.play, "metric": metric.play}


@click.command()
@click.argument("kind", type=click.Choice(list(_SCRIPTS)), default="loop")
@json_option
def demo(kind: str, as_json: bool) -> None:
    """Play a loop, a plan or a metric. It needs no Claude account."""
    lines = perform(_SCRIPTS[kind])
    if as_json:
        print_json({"ok": True, "lines": [line._asdict() for line in lines]})
        return
    print_text("belay: a demo. The agent is a script; the hooks, checks and gate are real.\n")
    for speaker, text in lines:
        first, *rest = (line.removeprefix("belay: ") for line in text.split("\n"))
        print_text("\n".join([f"{speaker:>5}  {first}", *(f"       {line}".rstrip() for line in rest)]))
    if kind == "loop":
        print_text("\n`belay demo plan` and `belay demo metric` show the other kinds of work.")
