"""Start the tasks of a plan. Each is judged against the tests and results at its own start."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from belay.base.errors import BelayError
from belay.engines.context import Context
from belay.engines.embedded import measuring, saving, verdict
from belay.model.check import COMMAND_TIMEOUT_S, Check
from belay.model.loop import Loop
from belay.model.progress import Progress, Step
from belay.model.records import Round
from belay.model.result import Result
from belay.store import loops, rounds, steps
from belay.store.connection import Store

_TITLES_KEPT = 5


class Started(NamedTuple):
    loop: Loop
    round: Round
    baseline: tuple[Result, ...]


def read_plan(store: Store, loop: Loop, *, timeout_s: float | None) -> list[Step]:
    """Return a plan's tasks, all pending: from belay's own copy if the loop has one, or else from the file."""
    if not loop.spec.plan:
        return []
    from belay.project import plans  # the Markdown parser is slow to import

    tasks = [step.task for step in steps.of_loop(store, loop.id)]
    tasks = tasks or list(plans.read(Path(loop.spec.plan.path), timeout_s=timeout_s or COMMAND_TIMEOUT_S))
    unchecked = next((task for task in tasks if not task.checks), None)
    if unchecked and loop.options.allow_passing and not loop.spec.checks:
        raise BelayError(
            f"the task on line {unchecked.line} has no check, and with --allow-passing nothing would judge it. "
            'Nothing was armed. Give it a `check:` line, or add --check "COMMAND".'
        )
    return [Step(number, task) for number, task in enumerate(tasks, 1)]


def at_step(loop: Loop, plan: Sequence[Step], step: Step | None) -> Loop:
    """Return *loop* with *step* as its task, guarded by the checks of those that are done. None ends the plan."""
    done = [other for other in plan if other.is_done]
    checks = [check for each in (*done, step) if each for check in each.task.checks]
    progress = loop.progress._replace(
        step=step._replace(status="active") if step else None,
        task_checks=_distinct(checks, besides=loop.spec.checks),
        tasks_converged=sum(other.status == "converged" for other in plan),
        last_done=tuple(other.task.title for other in done[-_TITLES_KEPT:]),
    )
    return loop._replace(progress=progress)


def start(context: Context, loop: Loop, plan: Sequence[Step], step: Step, *, known: Sequence[Result] = ()) -> Started:
    """Run the checks that *step* starts from, but for those with a *known* result on this tree. Nothing is stored."""
    earlier = loop.progress
    fresh = Progress(earlier.first, passed_at_arming=earlier.passed_at_arming, protected=earlier.protected)
    loop = at_step(loop._replace(progress=fresh), plan, step)
    checkpoints = saving.checkpoints(loop)
    with verdict.own_files(context, loop):
        checkpoint = saving.take(loop)
        results = _results(context, loop, known)
    # Work that needed review is still in the tree, so it is judged against its first start.
    start_at, taken_up = (checkpoint, "") if step.baseline is None else (step.start, checkpoint)
    checkpoints.keep(f"task-{step.number}", start_at)
    if taken_up:
        checkpoints.keep("taken-up", taken_up)
    baseline = _completed(step.baseline or (), results)
    progress = loop.progress._replace(
        start=start_at, taken_up=taken_up, proven=verdict.has_proof(loop, baseline), tree=saving.fingerprint(loop)
    )
    loop = loop._replace(progress=progress, counts=loop.counts.for_next_task())
    return Started(loop, Round(time.time(), "task", results, loop.session_id, checkpoint, step.number), baseline)


def record(store: Store, started: Started) -> None:
    """Store what a task's start leaves beside the loop itself."""
    loop = started.loop
    assert loop.progress.step
    rounds.add(store, loop.id, started.round)
    rounds.set_baseline(store, loop.id, started.baseline)
    steps.save(store, loop.id, loop.progress.step)


def has_ended_unfinished(store: Store, loop: Loop) -> bool:
    """Say whether *loop* is a plan that `take_up` would start again."""
    return not loop.progress.step and any(step.status != "converged" for step in steps.of_loop(store, loop.id))


def take_up(context: Context, loop: Loop) -> Loop:
    """Start again, if *loop* is a plan that had ended: on the tasks that were set aside, or else those in doubt."""
    store = context.store
    if not has_ended_unfinished(store, loop):
        return loop
    plan = steps.of_loop(store, loop.id)
    left = [step for step in plan if not step.is_done] or [step for step in plan if step.status != "converged"]
    reopened = [step._replace(status="pending") for step in left]
    for step in reopened:
        plan[step.number - 1] = step
    started = start(context, loop, plan, reopened[0])
    with store.transaction():
        latest = loops.get(store, loop.id) or loop
        if latest.progress.step or latest.state != loop.state:
            return latest
        steps.replace_all(store, loop.id, plan)
        record(store, started)
        counts = latest.counts.for_next_task()._replace(set_aside=0)
        return loops.save(store, latest._replace(progress=started.loop.progress, counts=counts))


def require_all_done(store: Store, loop: Loop) -> None:
    """Accepting a plan accepts the tasks in doubt. It cannot stand for one that was never finished."""
    left = [step for step in steps.of_loop(store, loop.id) if not step.is_done]
    if left:
        raise BelayError(
            f"{loop.slug} is not accepted, because task {left[0].number} is not done. /belay-resume takes it up."
        )


def accept_all(store: Store, loop: Loop) -> Loop:
    plan = [step._replace(status="converged", baseline=None) for step in steps.of_loop(store, loop.id)]
    steps.replace_all(store, loop.id, plan)
    return at_step(loop, plan, None)


def _results(context: Context, loop: Loop, known: Sequence[Result]) -> tuple[Result, ...]:
    results = {result.id: result for result in known}
    new = [check for check in loop.checks if check.id not in results]
    results |= {result.id: result for result in measuring.run(context, loop, new)}
    return tuple(results[check.id] for check in loop.checks)


def _completed(baseline: Sequence[Result], results: Sequence[Result]) -> tuple[Result, ...]:
    earlier = {result.id: result for result in baseline}
    return tuple(earlier.get(result.id, result) for result in results)


def _distinct(checks: Iterable[Check], *, besides: Iterable[Check]) -> tuple[Check, ...]:
    """A check that several tasks share runs once a round."""
    seen = {check.command for check in besides}
    distinct = []
    for check in checks:
        if check.command not in seen:
            seen.add(check.command)
            distinct.append(check)
    return tuple(distinct)
