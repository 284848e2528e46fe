"""What follows the verdict on a task: a commit, the plan's next task, or the best tree put back."""

from typing import NamedTuple

from belay.base.masking import safe
from belay.base.text import one_line, plural
from belay.checkpoints.project import BEST
from belay.engines.context import Context
from belay.engines.embedded import measuring, saving, tasks, verdict
from belay.engines.embedded.committing import commit_task
from belay.engines.embedded.rollback import roll_back
from belay.model import plans
from belay.model.decide import out_of_means
from belay.model.doubt import Doubt, Findings, merged
from belay.model.evidence import Handover, Ruling
from belay.model.loop import Loop
from belay.model.progress import Step, TaskStatus
from belay.model.records import Happening, Round
from belay.model.task import Commit
from belay.model.verdict import Verdict
from belay.store import steps

_ATTEMPTS_KEPT = 3


class Outcome(NamedTuple):
    """All that a stop has yet to record."""

    ruling: Ruling
    round: Round | None  # None: a rollback has recorded it
    started: tasks.Started | None = None


def put_best_back(context: Context, ruling: Ruling, round_: Round) -> Happening:
    """Restore a metric's best tree."""
    best = saving.checkpoints(ruling.loop).kept(BEST) or ruling.loop.progress.first
    return roll_back(context, ruling.loop, best, left=round_, kind="put-back", note="the best round")


def follow(context: Context, ruling: Ruling, round_: Round) -> Outcome:
    """Do what *ruling* calls for in the project, and return the ruling on the loop as a whole."""
    loop = ruling.loop
    step, status = loop.progress.step, plans.task_status(ruling.verdict)
    if step is None and status == "converged":
        plan = steps.of_loop(context.store, loop.id)
        if unconverged := plans.first_unconverged(plan):  # its checks pass, but they are not all of the plan's
            handover = Handover(unconverged, loop, unconverged=unconverged)
            return Outcome(ruling._replace(verdict=plans.ending(plan), handover=handover), round_)
        loop = loop._replace(progress=loop.progress._replace(commit=commit_task(loop)))
        return Outcome(_after_hooks(context, ruling._replace(loop=loop)), round_)
    if step is None or status is None:
        return Outcome(ruling, round_)
    ended = _ended(step, status, ruling)
    if ended.is_done:
        commit = _commit(loop, step)
        ruling = _after_hooks(context, ruling)
        ended = _ended(step, plans.task_status(ruling.verdict) or status, ruling)
        return _go_on(context, ruling, round_, ended._replace(commit=commit))
    if ruling.moment.attended:
        waiting = loop._replace(progress=loop.progress._replace(step=ended._replace(status="active")))
        return Outcome(ruling._replace(verdict=Verdict("task-stuck", "pause", "task"), loop=waiting), round_)
    note = f"task {step.number}, {safe(step.task.title, 80)}"
    rolled = roll_back(context, loop, loop.progress.as_found, left=round_, kind="set-aside", note=note)
    if rolled.paths:
        ended = ended._replace(set_aside=rolled.round)
    return _go_on(context, ruling, None, ended, rolled)


def _commit(loop: Loop, step: Step) -> Commit | None:
    """An attempt with nothing to commit leaves the earlier one's commit on record."""
    made = commit_task(loop)
    return step.commit or made if made == Commit() else made


def _after_hooks(context: Context, ruling: Ruling) -> Ruling:
    """Run the checks again if the user's commit hooks have changed the files. A failure then needs review."""
    loop = ruling.loop
    if not loop.options.commit or saving.fingerprint(loop) == loop.progress.tree:
        return ruling
    with verdict.own_files(context, loop):
        results = measuring.measure(context, loop).results
    doubts = tuple(
        Doubt("unverified", "", f"after your commit hooks changed the files, `{safe(result.description, 80)}` fails")
        for result in results
        if not result.passed
    )
    if not doubts:
        return ruling
    findings = merged(ruling.evidence.findings, Findings(doubts))
    return ruling._replace(
        verdict=Verdict("needs-review", "doubt"),
        loop=loop._replace(progress=loop.progress._replace(findings=findings)),
        evidence=ruling.evidence._replace(findings=findings),
    )


def _ended(step: Step, status: TaskStatus, ruling: Ruling) -> Step:
    loop = ruling.loop
    stays_in_doubt = step.baseline is not None and status not in ("converged", "needs-review")
    ended = step._replace(
        status=status,
        cause=ruling.verdict.cause,
        question=loop.note if ruling.verdict.cause == "question" else "",
        findings=step.findings if stays_in_doubt else ruling.evidence.findings,
        closing_words=loop.progress.closing_words,
        holds=step.holds + loop.counts.holds,
        start=loop.progress.start,
        baseline=ruling.evidence.baseline if status == "needs-review" or stays_in_doubt else None,
    )
    if status == "converged":
        return ended
    return ended._replace(attempts=(*step.attempts, _how_it_ended(ended, ruling))[-_ATTEMPTS_KEPT:])


def _how_it_ended(step: Step, ruling: Ruling) -> str:
    if step.question:
        return one_line(f"it asked: {step.question}", 200)
    causes = [
        *(f"`{safe(result.description, 100)}` {result.detail}" for result in ruling.evidence.failing),
        *(doubt.line() for doubt in step.findings.doubts),
    ]
    after = f"{step.status} after {plural(ruling.loop.counts.holds, 'hold')}"
    return one_line(f"{after}: {causes[0]}" if causes else after, 200)


def _go_on(
    context: Context, ruling: Ruling, round_: Round | None, ended: Step, rolled: Happening | None = None
) -> Outcome:
    loop = ruling.loop
    if ended.baseline is None:
        saving.checkpoints(loop).keep("last-task", loop.progress.start)
        saving.checkpoints(loop).release(f"task-{ended.number}")
    plan = steps.of_loop(context.store, loop.id)
    plan[ended.number - 1] = ended
    in_a_row = 0 if ended.is_done else loop.counts.set_aside + 1
    loop = loop._replace(counts=loop.counts._replace(set_aside=in_a_row))
    following = next((step for step in plan if step.status == "pending"), None)
    if following is None or in_a_row >= plans.MAX_SET_ASIDE:
        handover = Handover(ended, _finished(loop, plan), rolled=rolled, unconverged=plans.first_unconverged(plan))
        return Outcome(ruling._replace(verdict=plans.ending(plan), handover=handover), round_)
    # A commit runs the user's hooks, which may change files.
    is_unchanged = ended.is_done and saving.fingerprint(loop) == loop.progress.tree
    known = ruling.evidence.results if is_unchanged else None
    started = tasks.start(context, loop, plan, following, known=known or ())
    handover = Handover(ended, started.loop, started.round.results, rolled)
    return Outcome(ruling._replace(verdict=_onward(context, ruling), handover=handover), round_, started)


def _onward(context: Context, ruling: Ruling) -> Verdict:
    """A task that converged on the last of the time, money or quota is done, but the next does not begin."""
    return out_of_means(ruling.loop, ruling.moment, context.config) or Verdict("next-task")


def _finished(loop: Loop, plan: list[Step]) -> Loop:
    progress = tasks.at_step(loop, plan, None).progress
    findings = merged(*(step.findings for step in plan if step.is_done))
    return loop._replace(progress=progress._replace(findings=findings))
