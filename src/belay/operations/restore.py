"""Put files back as they were in a checkpoint."""

import os
import shlex
import shutil
import time
from bisect import bisect_right
from functools import cache
from pathlib import Path

from belay.base.errors import BelayError, UsageError
from belay.base.text import one_line
from belay.checkpoints import records
from belay.checkpoints.records import Checkpoint, NotHeld
from belay.engines.context import Context
from belay.engines.embedded import going_back, saving
from belay.model.loop import Loop
from belay.model.records import Happening
from belay.model.replies.restores import Left, Point, Restored
from belay.model.states import Role
from belay.operations import lookup
from belay.operations.install import plugin
from belay.protect import swap
from belay.store import journal

_JOURNALLED_PATHS = 200


def restore(
    context: Context,
    *,
    files: tuple[str, ...] = (),
    everything: bool = False,
    to: str | None = None,
    goal: str | None = None,
) -> Restored:
    """Restore the named *files*, or *everything* that is not ignored.

    With neither, restore the work that belay set aside at the round *to*, or else the files that a hold has named.
    """
    if files and everything:
        raise UsageError("give either files or --all. Nothing was changed.")
    store, caller = context.store, context.caller
    loop = lookup.with_checks(context, goal)
    role = _permitted_role(context, loop, everything=everything)
    named = [_from_project(loop, caller.cwd, file) for file in files]
    paths = None if everything else named or going_back.rolled_back(store, loop, to) or _doubted(loop)
    if to is not None:
        point = going_back.find(store, loop, to)
    elif role == "user" and (files or everything):
        point = going_back.arming(loop)
    else:
        point = going_back.task_start(loop)

    done = _restore(loop, point, paths, caller.cwd)
    written = tuple(path for path in done.written if not path.endswith("/") or not _has_files(path, done.written))
    removed = tuple(path for path in done.removed if not path.endswith("/") or not _has_files(path, done.removed))
    if written or removed:
        who = "You" if role == "user" else "Claude"
        note = f"{who} put files back as they were {point.when}."
        changed = (written + removed)[:_JOURNALLED_PATHS]
        way_back = going_back.command(loop, done.before, paths)
        with store.transaction():
            journal.add(
                store, loop.id, Happening(time.time(), "restore", role, note=note, paths=changed, way_back=way_back)
            )
    checkpoints = saving.checkpoints(loop)
    return Restored(
        slug=loop.slug,
        to=point,
        written=written,
        removed=removed,
        left=tuple(Left(each.path, each.why) for each in done.left),
        is_complete=not any(each.is_a_failure or (paths and each.did_not_fit) for each in done.left),
        before=going_back.short(done.before),
        undo=runnable(going_back.command(loop, done.before, paths, cwd=caller.cwd)) if written or removed else None,
        warnings=_warnings(context, loop, checkpoints.get(point.checkpoint), checkpoints.get(done.before)),
    )


def runnable(command: str) -> str:
    """Return a `belay` command line with the program's full path, if the name alone would not be found."""
    if _is_on_path():
        return command
    launcher = plugin.launcher() if plugin.launcher().exists() else plugin.root() / "bin/belay"
    return shlex.quote(str(launcher)) + command.removeprefix("belay")


@cache
def _is_on_path() -> bool:
    return bool(shutil.which("belay"))


def _permitted_role(context: Context, loop: Loop, *, everything: bool) -> Role:
    role = context.caller.role_for(loop)
    if role == "stranger":
        raise BelayError(f"{loop.slug} is not this session's loop, so nothing was changed. Only the user can do that.")
    if role != "user" and not loop.unfinished:
        raise lookup.only_the_user(f"restore files now that {loop.slug} is {loop.state}", "/belay-restore")
    if role != "user" and everything and (others := saving.sharing(context.store, loop)):
        raise BelayError(
            f"the loop {others[0].slug} works in this folder too, and --all would undo its work. "
            "Nothing was changed. Name the files to put back."
        )
    return role


def _doubted(loop: Loop) -> list[str]:
    """Return the files that the verdict doubts, and that can be put back whole without losing other work."""
    doubts = loop.progress.findings.doubts if loop.unfinished else ()
    paths = list(dict.fromkeys(doubt.path for doubt in doubts if doubt.restorable))
    if not paths:
        raise BelayError(
            f"no hold of {loop.slug} names a file that can be put back whole, so nothing was changed. "
            "Name the files to put back, or give --all. `belay diff --stat` lists what has changed."
        )
    return paths


def _from_project(loop: Loop, cwd: str, file: str) -> str:
    """Return the path of *file* from the loop's folder. A hold names files from there, wherever the agent now is."""
    if not file or "\0" in file:
        raise UsageError(f"'{one_line(file)}' is not the name of a file. Nothing was changed.")
    if any(doubt.path == file for doubt in loop.progress.findings.doubts):
        return file
    folder, name = os.path.split(os.path.normpath(os.path.join(cwd, file)))
    if not records.contains(loop.cwd, os.path.join(folder, name)):
        folder = os.path.realpath(folder)
    path = os.path.relpath(os.path.join(folder, name), loop.cwd)
    return "" if path == "." else path


def _restore(loop: Loop, point: Point, paths: list[str] | None, cwd: str) -> records.Restored:
    checkpoints = saving.checkpoints(loop)
    try:
        with swap.unswapped(Path(loop.cwd)):
            return checkpoints.restore(point.checkpoint, paths)
    except NotHeld as error:
        advice = "`belay diff --stat` lists what has changed."
        if holder := checkpoints.last_holding(error.path):
            advice = f"Another checkpoint has it: {going_back.command(loop, holder, [error.path], cwd=cwd)}"
        raise BelayError(
            f"{loop.slug} has no copy of {one_line(error.path)} from {point.when.removeprefix('at ')} or from now. "
            f"Nothing was changed. {advice}"
        ) from error


def _has_files(folder: str, sorted_paths: list[str]) -> bool:
    """Say whether a folder goes without saying, because something in it is named too."""
    after = bisect_right(sorted_paths, folder)
    return after < len(sorted_paths) and sorted_paths[after].startswith(folder)


def _warnings(context: Context, loop: Loop, target: Checkpoint, now: Checkpoint) -> tuple[str, ...]:
    warnings = []
    if target.root != now.root:
        warnings.append(f"That checkpoint is of {target.root}. The files went to {now.root}, where the loop now works.")
    elif target.branch != now.branch:
        warnings.append(
            f"That checkpoint was taken on {_place(target)}, and this is {_place(now)}. "
            "belay does not switch branches, so the files are uncommitted changes here."
        )
    elif target.head != now.head:
        warnings.append("HEAD has moved since then. belay leaves it there, so the files are uncommitted changes.")
    for other in saving.sharing(context.store, loop):
        warnings.append(f"The loop {other.slug} works in this folder too, so this may have undone some of its work.")
    return tuple(warnings)


def _place(checkpoint: Checkpoint) -> str:
    if checkpoint.branch:
        return f"the branch {checkpoint.branch}"
    return "a detached HEAD" if checkpoint.head else "no branch"
