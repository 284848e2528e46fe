"""Find a Python that is new enough for belay."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Iterator

# A shim or a project's virtual environment may lead elsewhere tomorrow, so the interpreter gives its own real path.
_REAL_PATH = (
    "import os, sys; sys.version_info >= (3, 11) and os.write(1, os.fsencode(os.path.realpath(sys._base_executable)))"
)


def find() -> "str | None":
    """Return the real path of a Python 3.11 or newer, trying the running one first."""
    for python in _candidates():
        real_path = _output(python, "-I", "-c", _REAL_PATH)
        if real_path:
            return real_path
    return None


def _candidates() -> "Iterator[str]":
    yield sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    in_pyenv = sorted(pyenv.glob("versions/3.*/bin"), reverse=True)
    for folder in [*map(Path, os.get_exec_path()), *in_pyenv]:
        if folder.is_absolute() and os.access(folder, os.R_OK):
            names = (path for path in folder.glob("python3*") if re.fullmatch(r"python3(\.\d\d)?", path.name))
            yield from map(str, sorted(names, reverse=True))
    if shutil.which("uv"):
        yield _output("uv", "python", "find", "--system", "--no-project", ">=3.11")


def _output(*command: str) -> str:
    try:
        output = subprocess.check_output(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=10)
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(output).strip()
