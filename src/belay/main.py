"""The `belay` command. Hooks and the status line run often, so they are routed before click and rich load."""

import sys


def main() -> None:
    match sys.argv[1:]:
        case ["hook", event]:
            from belay.hooks.process import answer

            answer(event, sys.stdin.buffer.read())
        case ["statusline", *flags] if "--help" not in flags:
            from belay.statusline import main as statusline

            sys.exit(statusline(flags))
        case _:
            from belay.cli import run

            run()
