"""A process that outlives belay to undo its swap, so that a SIGKILL leaves stand-ins for only a moment."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from belay.base.paths import belay_dir

# The shell waits on a pipe that closes when belay dies, and only then starts Python.
_WAIT = 'read -r dismissed || exec "$@"'
_RECOVER = "import sys; sys.path[:0] = sys.argv[1:]; from belay.protect.swap import recover; recover()"


@contextmanager
def standing_by(journal_folder: Path) -> Iterator[None]:
    """Have the swap undone if belay dies within the block, or leaves it with *journal_folder* still there."""
    process = subprocess.Popen(
        ["/bin/sh", "-c", _WAIT, "belay-standby", sys.executable, "-I", "-c", _RECOVER, *filter(None, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={"PATH": os.defpath, "BELAY_DIR": str(belay_dir())},
        start_new_session=True,
    )
    try:
        yield
    finally:
        with suppress(BrokenPipeError):
            process.communicate(b"" if journal_folder.exists() else b"dismissed\n")
