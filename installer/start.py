"""Run this copy's code in the interpreter that the launcher chose, if that is still the right runtime."""

import os
import sys


def start() -> None:
    root = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    sys.path.insert(0, root)
    if not os.environ.get("BELAY_PYTHON"):
        from installer import runtimes

        if not runtimes.enter():
            from installer import bootstrap

            bootstrap.main(sys.argv[1:])
        if sys.argv[1:] == ["mcp"]:
            runtimes.tidy()
    sys.path[0] = os.path.join(root, "src")
    from belay.main import main

    main()


start()
