"""The record of a loop: every round, what the gate stopped, and what changed."""

import time
from contextlib import suppress

from belay.base.config import Config
from belay.base.errors import BelayError
from belay.base.jsonish import Json
from belay.loop import lookup
from belay.loop.measure import weakened
from belay.loop.status import result_json
from belay.model.loop import LIVE, Caller
from belay.protect import compare, record
from belay.store import log, loops, requests, rounds
from belay.store.database import Store

_LISTED = 200


def report(store: Store, config: Config, caller: Caller, name: str | None, session_id: str | None = None) -> Json:
    if session_id:
        if not (own := loops.last_of_session(store, session_id)):
            raise BelayError("that session has armed no loop. `belay loop list` shows those that exist.")
        name = own.id
    loop = lookup.embedded(store, config, caller, name)
    history = rounds.latest(store, loop.id)
    failed = next((round_ for round_ in reversed(history) if not all(r.passed for r in round_.results)), None)
    changed: list[tuple[str, str]] | None = None
    with suppress(BelayError):  # the record is removed a month after the end
        changed = compare.changed_files(loop.folder)
    changes = weakened(loop) if loop.unfinished else loop.weakened if loop.state == "converged" else ()
    gate = log.entries(store, limit=_LISTED, loop_id=loop.id, policy="gate", since=loop.armed_at)
    return {
        "goalId": loop.id,
        "slug": loop.slug,
        "objective": loop.objective,
        "status": loop.state,
        "cause": loop.cause or None,
        "note": loop.note or None,
        "cwd": loop.cwd,
        "holds": loop.holds,
        "max_holds": loop.max_holds,
        "elapsed_s": round((time.time() if loop.state in LIVE else loop.changed_at) - loop.armed_at, 1),
        "cost": round(loop.spent, 2),
        "passed_at_arming": loop.passed_at_arming,
        "tests_protected": loop.protected,
        "rounds": [
            {"number": r.number, "at": r.at, "occasion": r.occasion, "checks": list(map(result_json, r.results))}
            for r in history
        ],
        "last_failure": failed
        and {"round": failed.number, "checks": [result_json(r, output=True) for r in failed.results if not r.passed]},
        "weakened": [change._asdict() for change in changes],
        "gate": [{"at": entry.at, "answer": entry.answer, "action": entry.excerpt} for entry in gate],
        "waiting": [request._asdict() for request in requests.waiting(store, loop.id)],
        "changed_files": changed and [{"change": change, "path": path} for change, path in changed[:_LISTED]],
        "changed_total": None if changed is None else len(changed),
        "restore": None if changed is None else record.restore_command(loop.folder),
    }
