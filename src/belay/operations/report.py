"""The record of a loop: every round, what the gate stopped, and what changed."""

import time

from belay.base.errors import BelayError
from belay.engines.context import Context
from belay.model.loop import Loop
from belay.model.replies.report import ChangedFile, Report
from belay.operations import lookup
from belay.protect import compare, record
from belay.store import journal, log, loops, requests, rounds, steps

LISTED = 200


def report(context: Context, *, goal: str | None = None, session_id: str | None = None) -> Report:
    store = context.store
    if session_id:
        if not (own := loops.last_of_session(store, session_id)):
            raise BelayError("that session has armed no loop. `belay loop list` shows those that exist.")
        goal = own.id
    loop = lookup.with_checks(context, goal)
    changed = _changed(loop)
    return Report(
        loop=loop,
        elapsed_s=(time.time() if loop.is_live else loop.changed_at) - loop.totals.since,
        rounds=tuple(rounds.latest(store, loop.id)),
        steps=tuple(steps.of_loop(store, loop.id)),
        journal=tuple(journal.of_loop(store, loop.id)),
        doubts=() if loop.state == "disarmed" else loop.progress.findings.doubts,
        gate=tuple(log.entries(store, limit=LISTED, loop_id=loop.id, policy="gate", since=loop.totals.since)),
        waiting=tuple(requests.waiting(store, loop.id)),
        changed=changed,
        restore=None if changed is None else record.restore_command(loop.folder),
    )


def _changed(loop: Loop) -> tuple[ChangedFile, ...] | None:
    try:
        return tuple(ChangedFile(*change) for change in compare.changed_files(loop.folder))
    except BelayError:
        return None  # the record is removed a month after the end
