"""The verbs that Claude Code calls. belay.main runs them without click; these give them help and usage errors."""

import sys

import click


@click.command()
@click.argument("event")
def hook(event: str) -> None:
    """Answer a Claude Code hook, read from stdin.

    EVENT is its name in kebab case, such as stop or pre-tool-use.
    """
    from belay.doors.hooks.process import answer

    answer(event, sys.stdin.buffer.read())


@click.command()
def mcp() -> None:
    """Serve the MCP tools on stdio."""
    from belay.doors.server.main import main

    main()


@click.command()
@click.option("--then", metavar="COMMAND", help="Run another status line after this one.")
def statusline(then: str | None) -> None:
    """Record quota and cost from stdin, and print one line."""
    from belay.doors.statusline import main

    main(then=then)
