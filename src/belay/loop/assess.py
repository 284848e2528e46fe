"""Run a loop's checks now, and put protected files back. Neither ends a loop or spends a hold."""

import os
import time
from collections.abc import Sequence

from belay.base.config import Config
from belay.base.errors import BelayError
from belay.base.jsonish import Json
from belay.loop import lookup
from belay.loop.measure import Watcher, measure, weakened
from belay.loop.status import result_json
from belay.model.loop import Caller, Loop
from belay.protect import compare
from belay.protect.restore import restore as restore_files
from belay.store import loops, rounds
from belay.store.database import Store


def assess(store: Store, config: Config, caller: Caller, name: str | None, watcher: Watcher) -> Json:
    loop = lookup.embedded(store, config, caller, name)
    measured = measure(loop, config, watcher)
    with store.transaction():
        latest = loops.get(store, loop.id)
        if latest and latest.armed_at == loop.armed_at:
            rounds.add(store, loop.id, "assess", measured.results, session_id=caller.session_id, now=time.time())
            if latest.tree == measured.tree_before:  # what the checks wrote is not progress
                loops.save(store, latest._replace(tree=measured.tree_after))
    return {
        "ok": True,
        "goalId": loop.id,
        "slug": loop.slug,
        "status": (latest or loop).state,
        "passing": measured.passing,
        "weakened": [change.line() for change in weakened(loop)] if loop.unfinished else [],
        "checks": [result_json(result, output=True) for result in measured.results],
    }


def restore(store: Store, config: Config, caller: Caller, files: Sequence[str]) -> Json:
    loop = lookup.embedded(store, config, caller, None)
    if not loop.unfinished:
        raise BelayError(f"{loop.slug} is {loop.state}, so any later edits are yours and nothing was changed.")
    if caller.actor == "agent" and caller.session_id and loop != lookup.latest(store, config, caller):
        raise BelayError(f"{loop.slug} is not this session's loop, so nothing was changed. Only the user can do that.")
    named = [_as_recorded(loop, caller.cwd, file) for file in files]
    restored, kept_in = restore_files(loop.folder, named or _weakened_files(loop))
    return {"ok": True, "restored": restored, "replaced_kept_in": kept_in and str(kept_in)}


def _weakened_files(loop: Loop) -> list[str]:
    """Those that can be restored. If none can, all of them, so that the refusal gives the reason."""
    changes = compare.weakenings(loop.folder) if loop.protected else []
    if not changes:
        raise BelayError(f"no check of {loop.slug} is weakened, so nothing was changed. Name the files to put back.")
    return [change.path for change in changes if change.restorable] or [change.path for change in changes]


def _as_recorded(loop: Loop, cwd: str, file: str) -> str:
    """A hold names files from the loop's folder, and the agent may since have moved to another."""
    if any(change.path == file for change in loop.weakened):
        return file
    return os.path.relpath(os.path.join(cwd, file), loop.cwd)
