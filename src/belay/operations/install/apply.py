"""Carry out a plan, safely beside running sessions and other installers."""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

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
    plugin.make_runnable()
    try:
        with _one_installer():
            plan = make_plan()
            plan.receipt.record_folders(plan.changes)
            with _lock_against_sessions(plan):
                _write(plan, make_plan)
            if plan.undone:
                plan.receipt.forget(plan.undone)
            return plan
    except OSError as error:
        path = error.filename or "a file"
        raise BelayError(f"cannot write {path}: {error.strerror}.\n{_CARRY_ON}") from None


def _lock_against_sessions(plan: Plan) -> AbstractContextManager[None]:
    state = paths.claude_json()
    if any(change.path == state for change in plan.changes):
        return files.claude_lock(state)
    return nullcontext()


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
