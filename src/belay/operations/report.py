"""The record of a loop: every round, what the gate stopped, and what changed."""

import time
from contextlib import suppress
from pathlib import Path

from belay.base.errors import BelayError
from belay.checkpoints.records import ChangeKind, Checkpoint
from belay.engines.context import Context
from belay.engines.embedded import going_back, saving
from belay.model.loop import Loop
from belay.model.records import Round
from belay.model.replies.report import ChangedFile, FileChange, LoggedCommit, Report, Work
from belay.operations import lookup
from belay.operations.losses import losses
from belay.operations.restore import runnable
from belay.project.user_git import Repository
from belay.protect import swap
from belay.store import journal, log, loops, requests, rounds, steps

LISTED = 200
_CHANGES: dict[ChangeKind, FileChange] = {"added": "added", "changed": "modified", "removed": "deleted"}


def report(context: Context, *, goal: str | None = None, session_id: str | None = None) -> Report:
    store = context.store
    if session_id:
        if not (own := loops.last_of_session(store, session_id)):
            raise BelayError("that session has armed no loop. `belay loop list` shows those that exist.")
        goal = own.id
    loop = lookup.with_checks(context, goal)
    history = tuple(rounds.latest(store, loop.id))
    work = None
    with suppress(BelayError):  # the checkpoints are removed a month after the end
        work = _work(loop, history, context.caller.cwd)
    return Report(
        loop=loop,
        elapsed_s=(time.time() if loop.is_live else loop.changed_at) - loop.totals.since,
        rounds=history,
        steps=tuple(steps.of_loop(store, loop.id)),
        journal=tuple(journal.of_loop(store, loop.id)),
        doubts=() if loop.state == "disarmed" else loop.progress.findings.doubts,
        gate=tuple(log.entries(store, limit=LISTED, loop_id=loop.id, policy="gate", since=loop.totals.since)),
        waiting=tuple(requests.waiting(store, loop.id)),
        work=work,
        restore=runnable(going_back.command(loop)) if work else None,
    )


def _work(loop: Loop, history: tuple[Round, ...], cwd: str) -> Work:
    """A converged loop's work is what passed. Whatever has been changed since is not the loop's."""
    checkpoints = saving.checkpoints(loop)
    first = checkpoints.get(saving.first(loop))
    saved = [round_.checkpoint for round_ in history if round_.checkpoint]
    is_settled = loop.state == "converged" or swap.is_swapped(Path(loop.cwd))
    last = checkpoints.get(saved[-1]) if is_settled and saved else checkpoints.take()
    stats = checkpoints.diffstat(first.id, last.id)
    return Work(
        files=tuple(ChangedFile(_CHANGES[stat.kind], stat.path, stat.added, stat.removed) for stat in stats),
        commits=_commits(loop, first, last),
        branch=last.branch,
        worktree=last.root if last.root != first.root else None,
        losses=losses(loop, first, last, cwd=cwd),
    )


def _commits(loop: Loop, first: Checkpoint, last: Checkpoint) -> tuple[LoggedCommit, ...]:
    """Return the commits made on the loop's branch while it ran, oldest first."""
    if not (last.branch or last.head):
        return ()
    revisions = [f"refs/heads/{last.branch}" if last.branch else "HEAD"]
    if first.head:
        revisions.append(f"^{first.head}")
    if not loop.is_live:
        revisions.append(f"--until=@{int(loop.changed_at) + 1}")
    try:
        options = ("--first-parent", "--reverse", "--no-show-signature", f"--max-count={5 * LISTED}", "--format=%H %s")
        listed = Repository.around(Path(loop.cwd)).git("log", *options, *revisions, "--")
    except BelayError:
        return ()  # the branch has been deleted, or has no commit yet
    lines = listed.decode(errors="replace").split("\n")[:-1]
    return tuple(LoggedCommit(*line.split(" ", 1)) for line in lines)
