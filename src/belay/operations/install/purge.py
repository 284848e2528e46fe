"""`belay uninstall --purge`: delete what belay has stored, and nothing else.

BELAY_DIR may name a folder that has other files, so a file goes only if it is recognised.
"""

import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from belay.base import jsonish, paths
from belay.base.config import Config
from belay.base.errors import BelayError
from belay.operations.install import plugin
from belay.operations.install.entries import field
from belay.store import markers

_HEX_ID = "[0-9a-f]" * 12
_LOOP_ID = f"loop_{_HEX_ID}"
_GOAL_ID = "goal_" + "[0-9a-z]" * 12 + "*"

# What belay creates in its folder, as globs. A folder that matches goes whole.
_OWN_NAMES = (
    "armed/*/id-*",
    "armed/folders",
    f"backups/*.json.{_HEX_ID}",
    "belay.db",
    "belay.db-shm",
    "belay.db-wal",
    "belay.db.damaged-*",
    "belay.db.lock",
    "caps-off",
    f"locks/{_GOAL_ID}",
    f"locks/{_LOOP_ID}*",
    f"loops/{_GOAL_ID}",
    f"loops/{_LOOP_ID}",
    "patterns-off",
    "run/[0-9]*.pyc",
    "run/[0-9]*.python",
    "run/[0-9]*.sock",
    "run/[0-9]*.waker",
    "runtime/failed",
    "runtime/py3.*-????????",
    "runtime/setup.log",
    "runtime/told",
    "trees/????????????????.lock",
)
# Its entries hold the project's own files during a swap, so they are put back and never deleted.
_SWAPS = "swaps"


def _is_our_config(path: Path) -> bool:
    config = jsonish.read(path)
    return isinstance(config, dict) and config.keys() <= set(Config._fields)


def _is_our_error_log(path: Path) -> bool:
    return bool(re.search(rb"(?m)^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\nTraceback", path.read_bytes()))


def _is_our_loop_list(path: Path) -> bool:
    return bool(field(jsonish.read(path), "writer") == markers.WRITER)


def _is_our_notify_log(path: Path) -> bool:
    return path.is_file() and field(jsonish.read(path.with_name("config.json")), "notify_command") is not None


def _is_lock(path: Path) -> bool:
    return path.read_bytes() == b""


def _names_our_runtime(path: Path) -> bool:
    return path.read_bytes().startswith(b"py3.")


def _is_our_receipt(path: Path) -> bool:
    return jsonish.table(jsonish.read(path)).keys() == {"versions", "folders"}


# Names that other programs use too, each with the test of whether belay wrote it.
_COMMON_NAMES: dict[str, Callable[[Path], bool]] = {
    "config.json": _is_our_config,
    "errors.log": _is_our_error_log,
    "install.lock": _is_lock,
    "installed.json": _is_our_receipt,
    "loops.json": _is_our_loop_list,
    "notify.log": _is_our_notify_log,
    "plugin": Path.is_symlink,
    "runtime/current": _names_our_runtime,
    "runtime/lock": _is_lock,
}


def refuse_if_risky() -> None:
    """Refuse a BELAY_DIR that is the home folder or a checkout, where even a familiar name may be someone else's."""
    folder = paths.belay_dir().resolve()
    elsewhere = [Path.home(), paths.claude_dir(), plugin.root()]
    holds_one = any(other.resolve().is_relative_to(folder) for other in elsewhere)
    if holds_one or (folder / ".git").exists():
        raise BelayError(
            f"{folder} holds more than belay's own files.\n"
            "Nothing was changed. Uninstall without --purge, then delete what you do not need by hand."
        )


def foreign_files() -> list[Path]:
    """Return what a purge leaves in the belay folder."""
    ours = set(_own_files())
    containers = _containers()
    inside = [path for folder in containers for path in folder.iterdir()]
    return sorted(path for path in inside if path not in ours and path not in containers)


def run() -> None:
    """Delete belay's files and its saved check output, then the folders that this leaves empty."""
    from belay.checkpoints import migration
    from belay.protect import swap

    cache = platformdirs.user_cache_path("belay")
    try:
        swap.recover()
        for loop in paths.belay_dir().glob(f"loops/{_LOOP_ID}/"):
            migration.forget(loop)
        for path in [*_own_files(), *cache.glob(_LOOP_ID)]:
            _delete(path)
    except OSError as error:
        raise BelayError(f"cannot delete {error.filename}: {error.strerror}.\nDelete the rest by hand.") from None
    for folder in [*sorted(_containers(), reverse=True), cache]:
        with suppress(OSError):  # it has other files, or is a link or a mount point
            folder.rmdir()


def _own_files() -> list[Path]:
    folder = paths.belay_dir()
    own = [path for pattern in _OWN_NAMES for path in folder.glob(pattern)]
    for name, is_ours in _COMMON_NAMES.items():
        path = folder / name
        with suppress(OSError):
            if is_ours(path):
                own.append(path)
    return own


def _containers() -> set[Path]:
    """Return the belay folder, and the folders in it that belay keeps its files in."""
    folder = paths.belay_dir()
    patterns = {_SWAPS, *(os.path.dirname(name) for name in _OWN_NAMES if "/" in name)}
    found = [folder, *(path for pattern in patterns for path in folder.glob(pattern))]
    return set(filter(Path.is_dir, found))


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
