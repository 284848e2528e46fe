"""Change a loop's checks, bounds or exceptions while it runs."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from belay.base.errors import BelayError
from belay.base.masking import safe
from belay.checks.schema import MAX_CHECKS, command_criterion, parse_checks
from belay.engines import gated
from belay.engines.context import Context
from belay.engines.embedded import measuring, saving, verdict
from belay.model import flags
from belay.model.check import Check
from belay.model.loop import Loop
from belay.model.progress import Step
from belay.model.records import Happening
from belay.model.replies.amendments import Amended
from belay.model.request import with_settings
from belay.model.result import Result
from belay.store import journal, loops, rounds, steps
from belay.store.connection import Store


def amend(
    context: Context, loop: Loop, *, commands: Sequence[str], dropped: Sequence[str], settings: Mapping[str, Any]
) -> Amended:
    """Each new check runs once. One that fails then is proof of a change when it later passes."""
    store = context.store
    removed = tuple(_named(loop, name) for name in dropped)
    added = _new_checks(context, loop, commands)
    wanted = _amended(context, loop, added, removed, settings)
    warnings = gated.admit(added, wanted, context.config)
    with verdict.own_files(context, loop):
        before = saving.fingerprint(loop)
        results = measuring.run(context, wanted, added)
        after = saving.fingerprint(loop)
    warnings += measuring.vet_first_run(wanted, results)
    with store.transaction():
        latest = loops.get(store, loop.id) or loop
        if latest.checks != loop.checks or not latest.unfinished:
            raise BelayError(f"{loop.slug} changed while the check ran, so nothing was amended. Try again.")
        amended = _with_proof(store, _amended(context, latest, added, removed, settings), results)
        if amended.progress.tree == before:  # what the checks wrote is not progress
            amended = amended._replace(progress=amended.progress._replace(tree=after))
        _save(store, amended, removed)
        role = context.caller.role_for(loop)
        journal.add(store, loop.id, Happening(time.time(), "amend", role, note=_summary(added, removed, settings)))
    return Amended(amended, added, results, removed, tuple(warnings))


def _named(loop: Loop, name: str) -> Check:
    for check in loop.checks:
        if name in (check.id, check.command):
            return check
    listed = ", ".join(f"{check.id} `{safe(check.command or check.description, 40)}`" for check in loop.checks[:10])
    raise BelayError(f"{loop.slug} has no check '{safe(name, 40)}', so nothing was changed. Its checks are: {listed}.")


def _new_checks(context: Context, loop: Loop, commands: Sequence[str]) -> tuple[Check, ...]:
    have = {check.command for check in loop.checks}
    for command in commands:
        if command in have:
            raise BelayError(f"`{safe(command, 80)}` is a check of {loop.slug} already, so nothing was changed.")
        have.add(command)
    own = loop.progress.step.task.checks if loop.progress.step else ()
    if len(loop.spec.checks) + len(own) + len(commands) > MAX_CHECKS:
        raise BelayError(f"a loop may have {MAX_CHECKS} checks, so nothing was changed. Join some with &&.")
    if not commands:
        return ()
    checks = parse_checks([command_criterion(command) for command in commands])
    numbered = enumerate(checks, _last_number(context.store, loop) + 1)
    checks = [check._replace(id=f"c{number}", author=context.caller.actor) for number, check in numbered]
    return tuple(gated.as_chosen(check, loop, context.config) for check in checks)


def _last_number(store: Store, loop: Loop) -> int:
    """An id is not used again, since earlier rounds have results under it."""
    ids = [check.id for step in steps.of_loop(store, loop.id) for check in step.task.checks]
    ids += [check.id for check in loop.checks]
    ids += [result.id for result in rounds.baseline(store, loop.id)]
    return max((int(name[1:]) for name in ids if name.startswith("c")), default=0)


def _amended(
    context: Context, loop: Loop, added: Sequence[Check], removed: Sequence[Check], settings: Mapping[str, Any]
) -> Loop:
    """In a plan, what the agent adds belongs to its task, and is set aside with it."""
    spec, progress = with_settings(loop.spec, settings), loop.progress
    if progress.step and context.caller.actor == "agent":
        task = progress.step.task._replace(checks=(*progress.step.task.checks, *added))
        progress = progress._replace(
            step=progress.step._replace(task=task), task_checks=(*progress.task_checks, *added)
        )
    else:
        spec = spec._replace(checks=(*spec.checks, *added))
    spec = spec._replace(checks=_without(spec.checks, removed))
    progress = progress._replace(
        task_checks=_without(progress.task_checks, removed),
        step=_step_without(progress.step, removed) if progress.step else None,
    )
    if not (spec.checks or spec.metric or (spec.plan and not spec.options.allow_passing) or progress.task_checks):
        raise BelayError(f"that would leave {loop.slug} with no check. Add another with --check, or disarm it.")
    return loop._replace(spec=spec, progress=progress)


def _with_proof(store: Store, loop: Loop, results: Sequence[Result]) -> Loop:
    baseline = (*rounds.baseline(store, loop.id), *(result._replace(added_late=True) for result in results))
    rounds.set_baseline(store, loop.id, baseline)
    return loop._replace(progress=loop.progress._replace(proven=verdict.has_proof(loop, baseline)))


def _save(store: Store, loop: Loop, removed: Sequence[Check]) -> None:
    for step in steps.of_loop(store, loop.id) if removed else ():
        steps.save(store, loop.id, _step_without(step, removed))
    loops.save(store, loop)


def _step_without(step: Step, removed: Sequence[Check]) -> Step:
    return step._replace(task=step.task._replace(checks=_without(step.task.checks, removed)))


def _without(checks: Sequence[Check], removed: Sequence[Check]) -> tuple[Check, ...]:
    ids = {check.id for check in removed}
    return tuple(check for check in checks if check.id not in ids)


def _summary(added: Sequence[Check], removed: Sequence[Check], settings: Mapping[str, Any]) -> str:
    changes = [f"added `{check.command}`" for check in added]
    changes += [f"dropped `{check.command or check.description}`" for check in removed]
    changes += [f"set {flag.flag}" for flag in flags.AMENDING if flag.field in settings]
    return safe("; ".join(changes), 400)
