"""Carry out a plan, safely beside running sessions and other installers."""

import fcntl
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import platformdirs

from belay.base import paths
from belay.base.errors import BelayError
from belay.operations.install import files, plugin
from belay.operations.install.plan import Plan

ATTEMPTS = 5
_CARRY_ON = "Every file is whole. Run the command again to finish."


def apply(make_plan: Callable[[], Plan], *, dry_run: bool) -> Plan:
    """Make a plan and write it, planning again if a file changes meanwhile. Return the first plan."""
    if dry_run:
        return make_plan()
    try:
        with _one_installer():
            plan = make_plan()
            plan.receipt.record_folders(plan.changes)
            shared = any(change.path == paths.claude_json() for change in plan.changes)
            with files.claude_lock(paths.claude_json()) if shared else nullcontext():
                _write(plan, make_plan)
            if plan.undone:
                plan.receipt.forget(plan.undone)
            return plan
    except OSError as error:
        raise BelayError(f"cannot write {error.filename or 'a file'}: {error.strerror}.\n{_CARRY_ON}") from None


def _write(plan: Plan, make_plan: Callable[[], Plan]) -> None:
    for _ in range(ATTEMPTS):
        if all(change.is_current() for change in plan.changes):
            if plan.changes and not plan.undone:
                plan.receipt.record(plan.changes)
            if all(map(files.write, plan.changes)):
                return
        plan = make_plan()
    raise BelayError(f"Claude Code's settings keep changing while belay edits them.\n{_CARRY_ON}")


@contextmanager
def _one_installer() -> Iterator[None]:
    with paths.open_lock(paths.private_dir() / "install.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def purgeable() -> list[Path]:
    """Return the folders that `--purge` deletes, refusing a BELAY_DIR that plainly holds more than belay's files."""
    folder = paths.belay_dir().resolve()
    others = [Path.home(), paths.claude_dir(), plugin.root()]
    if (folder / ".git").exists() or any(other.resolve().is_relative_to(folder) for other in others):
        raise BelayError(
            f"{folder} holds more than belay's own files.\n"
            "Nothing was changed. Uninstall without --purge, then delete what you do not need by hand."
        )
    return [folder, platformdirs.user_cache_path("belay")]


def purge(folders: list[Path]) -> None:
    from belay.protect import record

    try:
        for loop in paths.belay_dir().glob("loops/*/"):
            record.discard(loop)
        for folder in filter(Path.exists, folders):
            shutil.rmtree(folder)
    except OSError as error:
        raise BelayError(f"cannot delete {error.filename}: {error.strerror}.\nDelete the rest by hand.") from None
