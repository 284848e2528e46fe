"""Put protected files back."""

import os

from belay.base.errors import BelayError
from belay.engines.context import Context
from belay.model.loop import Loop
from belay.model.replies.restores import Restored
from belay.operations import lookup
from belay.protect import compare
from belay.protect.restore import restore as restore_files


def restore(context: Context, *, files: tuple[str, ...] = ()) -> Restored:
    caller = context.caller
    loop = lookup.with_checks(context, None)
    if not loop.unfinished:
        raise BelayError(f"{loop.slug} is {loop.state}, so any later edits are yours and nothing was changed.")
    if caller.role_for(loop) == "stranger":
        raise BelayError(f"{loop.slug} is not this session's loop, so nothing was changed. Only the user can do that.")
    named = [_as_recorded(loop, caller.cwd, file) for file in files]
    restored, kept_in = restore_files(loop.folder, named or _weakened_files(loop))
    return Restored(tuple(restored), str(kept_in) if kept_in else None)


def _weakened_files(loop: Loop) -> list[str]:
    """Return those that can be restored. If none can, all of them, so that the refusal gives the reason."""
    changes = [] if loop.options.allow_test_edits else compare.weakenings(loop.folder)
    if not changes:
        raise BelayError(f"no check of {loop.slug} is weakened, so nothing was changed. Name the files to put back.")
    return [change.path for change in changes if change.restorable] or [change.path for change in changes]


def _as_recorded(loop: Loop, cwd: str, file: str) -> str:
    """A hold names files from the loop's folder, and the agent may since have moved to another."""
    if any(doubt.path == file for doubt in loop.counts.doubts_told):
        return file
    return os.path.relpath(os.path.join(cwd, file), loop.cwd)
