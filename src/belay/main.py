"""The `belay` command. Claude Code's own calls are routed before click and rich load."""

import gc
import os
import sys


def main() -> None:
    match sys.argv[1:]:
        case ["hook", event]:
            gc.disable()  # it is over too soon to have garbage worth looking for
            from belay.doors.hooks.process import answer

            answer(event, sys.stdin.buffer.read())
        case ["statusline"] | ["statusline", "--then", _]:
            gc.disable()
            from belay.doors.statusline import main as statusline

            statusline(then=sys.argv[3] if sys.argv[2:] else None)
            os._exit(0)
        case ["mcp"]:
            from belay.doors.server.main import main as serve

            serve()
        case _:
            from belay.doors.cli import run

            run()
