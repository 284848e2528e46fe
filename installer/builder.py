"""Build one runtime from the pins. The bootstrap starts this with the lock held and the log as its output."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from importlib.metadata import distributions
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from installer import runtimes
from installer.runtimes import FAILED, FOLDER, LOG, REQUIREMENTS, ROOT

STEP_TIMEOUT_S = 900
# Settings that would send the packages somewhere other than the new environment.
REDIRECTIONS = ("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON", "PYTHONHOME", "PYTHONPATH")


class BuildError(Exception):
    """Gives the cause and the next step."""


def main() -> None:
    if os.fork():  # leave the launcher's family, so that the server it becomes has no child to reap
        return
    os.umask(0o077)
    pins = REQUIREMENTS.read_bytes()
    try:
        FOLDER.parent.chmod(0o700)
        build(pins)
    except (BuildError, OSError, subprocess.TimeoutExpired) as error:
        reason = f"the set-up failed: {error} Then run /reload-plugins or start again. The log is {LOG}"
        runtimes.write(FAILED, " ".join(reason.split()).encode(errors="replace") + b"\n" + pins)
    else:
        FAILED.unlink(missing_ok=True)
    runtimes.remove_unwanted()


def build(pins: bytes) -> None:
    environment = Path(tempfile.mkdtemp(prefix=f"py3.{sys.version_info.minor}-", dir=FOLDER))
    runtimes.write(environment / "pins", pins)
    runtimes.write(environment / "source", bytes(REQUIREMENTS))
    venv.create(environment, symlinks=True)
    python = str(environment / "bin/python")
    # The pins are complete. Left to resolve them, pip 23.2 takes a dependency with an extra for an unpinned one.
    install = ["install", "--require-hashes", "--no-deps", "--requirement", f"{environment.name}/pins"]
    # uv does not read pip's settings, so pip may reach a mirror that uv cannot.
    if not (_install_with_uv(python, install) or _install_with_pip(python, install)):
        raise BuildError(f"the packages could not be installed ({_last_error()}). Check your connection to the index.")
    compileall.compile_dir(ROOT / "src", quiet=2)
    _make_private(environment)
    runtimes.write(environment / "ready", sys.version.encode())


def _install_with_uv(python: str, install: "list[str]") -> bool:
    options = ["--python", python, "--compile-bytecode", "--link-mode", "copy"]
    return bool(shutil.which("uv")) and _run("uv", "pip", *install, *options)


def _install_with_pip(python: str, install: "list[str]") -> bool:
    options = ["--no-user", "--no-input", "--disable-pip-version-check", "--retries", "2"]
    if _has_recent_pip():  # which saves seconds, and is all there is on some Debian machines
        return _run(sys.executable, "-I", "-m", "pip", "--python", python, *install, *options)
    if _run(python, "-I", "-m", "ensurepip"):
        return _run(python, "-I", "-m", "pip", *install, *options)
    if shutil.which("uv"):
        return False
    raise BuildError(
        f"{sys.executable} has no pip. Install uv, or on Debian and Ubuntu: sudo apt install python3-venv."
    )


def _has_recent_pip() -> bool:
    """Tell whether this interpreter has a pip that can install into another environment."""
    return any(int(pip.version.partition(".")[0]) >= 23 for pip in distributions(name="pip"))


def _run(*command: str) -> bool:
    print("$", *command, flush=True)
    env = {name: value for name, value in os.environ.items() if name not in REDIRECTIONS}
    return subprocess.call(command, env=env, timeout=STEP_TIMEOUT_S) == 0


def _last_error() -> str:
    lines = [line.strip() for line in runtimes.read(LOG).decode(errors="replace").splitlines() if line.strip()]
    errors = [line for line in lines if line.lower().startswith("error")]
    return (errors or lines)[-1][:200]


def _make_private(environment: Path) -> None:
    for path in environment.rglob("*"):
        if not path.is_symlink():
            path.chmod(path.stat().st_mode & 0o700)


main()
