"""The runtime folder, which holds one virtual environment for each set of pins in use.

    current        the name of the environment that the launcher tries first
    lock           held by whoever builds or removes environments
    failed         the pins of the last build and why it failed
    NAME/pins      the requirements it was built from; a process that runs in it holds a shared lock on this
    NAME/source    the requirements file that they came from
    NAME/ready     the interpreter's version, written last

Every start of belay imports this module, so it imports little.
"""

import fcntl
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
REQUIREMENTS = ROOT / "requirements.txt"
FOLDER = Path(os.environ.get("BELAY_DIR") or Path.home() / ".belay").absolute() / "runtime"
FAILED = FOLDER / "failed"
LOG = FOLDER / "setup.log"


def read(path: Path) -> bytes:
    """Return a file's bytes, or none if it cannot be read."""
    try:
        return path.read_bytes()
    except OSError:
        return b""


def write(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(data)
    draft.replace(path)


def try_lock(path: Path) -> "int | None":
    """Return a descriptor that holds *path* exclusively, or None if another process has it."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def environments() -> "list[Path]":
    return sorted(FOLDER.glob("py*"))


def fits(environment: Path, requirements: Path = REQUIREMENTS) -> bool:
    """Tell whether *environment* is complete, still has its interpreter, and was built from *requirements*."""
    return (
        (environment / "ready").exists()
        and os.access(environment / "bin/python", os.X_OK)
        and read(environment / "pins") == read(requirements)
    )


def find() -> "Path | None":
    return next(filter(fits, environments()), None)


def enter() -> bool:
    """Keep the environment that this process runs in from removal. Return False if it must not be used."""
    environment = Path(sys.executable).parent.parent
    try:
        fcntl.flock(os.open(environment / "pins", os.O_RDONLY), fcntl.LOCK_SH)
        if (environment / "ready").read_bytes() != sys.version.encode():
            (environment / "ready").unlink()
    except OSError:
        return False
    return fits(environment)


def remove_unwanted() -> None:
    """Remove the environments that no copy of belay asks for and no process runs in. The caller holds the lock."""
    import shutil

    for environment in environments():
        source = Path(os.fsdecode(read(environment / "source")))
        if fits(environment) or fits(environment, source):
            continue
        unused = try_lock(environment / "pins")
        if unused is not None:
            shutil.rmtree(environment, ignore_errors=True)
            os.close(unused)


def tidy() -> None:
    """Remove what was still in use when the last build ended."""
    lock = try_lock(FOLDER / "lock") if len(environments()) > 1 else None
    if lock is not None:
        remove_unwanted()
        os.close(lock)
