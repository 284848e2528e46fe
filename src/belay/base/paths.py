"""Where belay and its neighbours keep their files."""

import os
from pathlib import Path
from typing import BinaryIO


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).absolute()


def belay_dir() -> Path:
    return _folder("BELAY_DIR", ".belay")


def keyoku_home() -> Path:
    return _folder("KEYOKU_HOME", ".keyoku")


def tokenroom_dir() -> Path:
    return _folder("TOKENROOM_DIR", ".tokenroom")


def claude_dir() -> Path:
    return _folder("CLAUDE_CONFIG_DIR", ".claude")


def claude_json() -> Path:
    return Path(os.environ.get("CLAUDE_JSON") or _folder("CLAUDE_CONFIG_DIR", "") / ".claude.json")


def private_dir(*parts: str) -> Path:
    """Return a folder under the belay folder, created so that only the user can enter it."""
    folder = belay_dir()
    folder.mkdir(0o700, parents=True, exist_ok=True)
    for part in parts:
        folder /= part
        folder.mkdir(0o700, exist_ok=True)
    return folder


def open_lock(path: Path) -> BinaryIO:
    """Open a private file to `flock`. Closing it lets go of the lock."""
    return open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb")


def write_private(path: Path, text: str) -> None:
    """Replace *path* in one step with a file that only the user can read."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(os.fsencode(text))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
