"""Arm an embedded loop: run its checks once, record the protected files, and take the place of the loop before."""

import os
import re
import shutil
import time
from pathlib import Path

from platformdirs import user_cache_path

from belay.base import paths
from belay.base.config import Config
from belay.base.errors import BelayError
from belay.base.jsonish import Json
from belay.base.masking import mask
from belay.base.text import one_line
from belay.checks.runner import capture_env
from belay.loop import control, lookup, notices
from belay.loop.measure import Measurement, Watcher, measure, weakened
from belay.model.loop import Caller, Loop
from belay.project import settings
from belay.protect import record
from belay.store import loops, rounds
from belay.store.database import Store

RECORD_KEPT_S = 30 * 86400


def arm(
    store: Store, config: Config, caller: Caller, loop: Loop, earlier: Loop | None, watcher: Watcher, steps: list[Json]
) -> tuple[Loop, list[str]]:
    if occupant := control.occupant(store, loop):
        lookup.require_consent(store, config, caller, f"replace the loop {occupant.slug}", "/belay-loop")
    if earlier and caller.actor == "agent" and earlier.state == "parked" and earlier.cause != "user":
        # Taking up a parked loop refills nothing and keeps its checks, so a scheduled session may do it.
        with store.transaction():
            return control.take_over(store, config, earlier._replace(armed_by=loop.armed_by), loop.session_id), []
    if earlier:
        lookup.require_consent(store, config, caller, f"arm {earlier.slug} again", f"/belay-loop --goal {earlier.slug}")
    warnings = [] if earlier else _inherited_weakenings(store, loop)
    loop_id = loop.id or f"loop_{os.urandom(6).hex()}"
    loop = loop._replace(id=loop_id, env=capture_env(os.environ), log_dir=str(user_cache_path("belay") / loop_id))
    try:
        measured = measure(loop, config, watcher)
        _refuse_missing_programs(measured)
        # A new record of an unfinished loop would make whatever its agent has weakened look like the user's.
        if not (earlier and earlier.unfinished and earlier.folder.exists()):
            _record_files(loop)
    except BaseException:
        if not earlier:
            _discard_files(loop)
        raise
    now = time.time()
    loop = loop.refilled(now=now)._replace(tree=measured.tree_after, passed_at_arming=measured.passing)
    with store.transaction():
        loop = loop._replace(slug=loop.slug or loops.free_slug(store, slug(loop.objective)))
        replaced = control.make_room(store, config, loop)
        loops.save(store, loop)
        rounds.add(store, loop.id, "arm", measured.results, session_id=loop.session_id, now=now)
    steps.append({"step": "create", "ok": True, "goalId": loop.id, "slug": loop.slug})
    _discard_old_records(store, now)
    warnings += [f"This replaces the loop {replaced.slug}, which is now disarmed."] if replaced else []
    return loop, warnings + [f"The checks {notices.ALREADY_PASSING}."] * loop.passed_at_arming


def slug(objective: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", mask(objective).lower())[:6])[:60].rstrip("-") or "loop"


def _inherited_weakenings(store: Store, loop: Loop) -> list[str]:
    """Name what the last loop here left weakened, since a new record takes the files as they are."""
    last = loops.get(store, loops.last_in_folder(store, loop.cwd) or "")
    changes = weakened(last) if last and last.unfinished else ()
    if not (last and changes):
        return []
    return [f"{last.slug} left the checks weakened, and this loop starts from that: {notices.changes(changes)}."]


def _refuse_missing_programs(measured: Measurement) -> None:
    for result in measured.results:
        if result.outcome == "cannot-start":
            raise BelayError(
                f"the check `{one_line(result.description, 80)}` cannot start ({one_line(result.detail, 300)}). "
                f"Nothing was armed. {_remedy(result.detail)}",
                step="create",
            )


def _remedy(detail: str) -> str:
    missing = re.fullmatch(r"(\S+): not found", detail)
    program = missing[1] if missing else ""
    if program in ("source", "[[", "pushd", "shopt", "declare"):
        return "Checks run under /bin/sh, so write it as bash -c '...'."
    if "/" in program:
        return f"Correct the check. If making that program is the job, start it with: test -x {program} &&"
    return "Correct the check, or install what it needs."


def _record_files(loop: Loop) -> None:
    cwd = Path(loop.cwd)
    project = settings.load(cwd)
    commands = [check.command for check in loop.checks if check.command]
    folder = paths.private_dir("loops", loop.id)
    patterns = project.protect_under(cwd) if project else []
    record.take(cwd, folder=folder, name=loop.id, commands=commands, patterns=patterns, checks_began=loop.armed_at)


def _discard_old_records(store: Store, now: float) -> None:
    for loop in loops.in_state(store, ["converged", "disarmed"], limit=20, before=now - RECORD_KEPT_S):
        if loop.folder.exists():
            _discard_files(loop)


def _discard_files(loop: Loop) -> None:
    record.discard(loop.folder)
    for folder in (loop.folder, loop.log_dir):
        shutil.rmtree(folder, ignore_errors=True)
