"""`python -m installer VERB` is `belay VERB`, for a fresh clone."""

import os
import sys
from pathlib import Path

VERBS = ("bundle", "install", "uninstall", "doctor")
USAGE = f"""usage: python -m installer VERB [OPTIONS]

  bundle     set up belay, with tokenroom and keyoku if you have them, then run the doctor
  install    add belay's hooks, slash commands and MCP server to Claude Code
  uninstall  remove them
  doctor     check that everything works

Each of {", ".join(VERBS)} takes --help."""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in (["-h"], ["--help"]):
        print(USAGE)
    elif not arguments or arguments[0] not in VERBS:
        print(USAGE, file=sys.stderr)
        sys.exit(2)
    else:
        # The interpreter that the user chose may not be on PATH, where the launcher looks.
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), os.path.dirname(sys.executable)])
        launcher = Path(__file__).resolve().parent.parent / "bin/belay"
        os.execv("/bin/sh", ["sh", str(launcher), *arguments])


main()
