"""Arm an embedded loop: take a checkpoint, run its checks once, and take the place of the loop before."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path

from belay.base.masking import mask
from belay.checks.runner import capture_env
from belay.engines import gated, seats
from belay.engines.context import Context
from belay.engines.embedded import measuring, saving, scoring, tasks, verdict
from belay.engines.protocol import Arming
from belay.model.loop import Loop, Totals
from belay.model.progress import Progress, Step
from belay.model.records import Round
from belay.model.replies.changes import ArmingStep
from belay.model.result import Result
from belay.store import journal, loops, rounds, steps

_SLUG_WORDS = 6
_SLUG_CHARS = 60


def arm(context: Context, arming: Arming) -> tuple[Loop, list[str]]:
    loop = gated.vouch(context, _placed(context, arming), is_new=not arming.earlier)
    # A fresh start for an unfinished loop would make whatever its agent has weakened look like the user's.
    goes_on = arming.earlier is not None and arming.earlier.unfinished and loop.folder.exists()
    plan = tasks.read_plan(context.store, loop, timeout_s=arming.request.timeout_s)
    warnings = _admit(context, loop, [] if goes_on else plan)
    try:
        with verdict.own_files(context, loop):
            loop, first_round = _go_on(context, loop, warnings) if goes_on else _begin(context, loop, plan, warnings)
    except BaseException:
        if not arming.earlier:
            saving.discard(loop)
        raise
    store = context.store
    with store.transaction():
        if not goes_on:
            rounds.forget(store, loop.id)
            journal.forget(store, loop.id)
            steps.replace_all(store, loop.id, plan)
            rounds.set_baseline(store, loop.id, first_round.results)
        rounds.add(store, loop.id, first_round)
        loop = loop._replace(slug=loop.slug or loops.free_slug(store, slug(loop.spec.objective)))
        loop, replaced = seats.seat(context, loop, "arm", "user" if context.caller.actor == "user" else "approved")
    loop = tasks.take_up(context, loop)
    arming.steps.append(ArmingStep("create", loop))
    saving.prune(store, now=time.time())
    if replaced:
        warnings.append(f"This replaces the loop {replaced.slug}, which is now disarmed.")
    for other in saving.sharing(store, loop):
        warnings.append(f"The loop {other.slug} works in this folder too, so each will see the other's changes.")
    return loop, warnings


def slug(objective: str) -> str:
    """Return a name for a loop from the first words of its objective, in any script."""
    words = re.findall(r"[^\W_]+", mask(objective).lower())[:_SLUG_WORDS]
    name = "-".join(words).encode()[:_SLUG_CHARS].decode(errors="ignore").rstrip("-")
    return f"loop-{name}".rstrip("-") if name.isdecimal() or not name else name  # a number names a request


def _placed(context: Context, arming: Arming) -> Loop:
    loop = arming.loop
    loop_id = loop.id or f"loop_{os.urandom(6).hex()}"
    place = loop.place._replace(env=capture_env(os.environ), log_dir=str(user_cache_path("belay") / loop_id))
    max_holds = arming.request.settings.get("max_holds") or arming.request.max_iterations or loop.bounds.max_holds
    bounds = loop.bounds._replace(max_holds=max_holds or context.config.max_continuations)
    return loop._replace(id=loop_id, place=place, spec=loop.spec._replace(bounds=bounds))


def _admit(context: Context, loop: Loop, plan: list[Step]) -> list[str]:
    """Refuse now whatever would otherwise fail in the night. Return what the user should know."""
    if loop.options.commit:
        from belay.project import commits  # most loops commit nothing

        commits.require_ready(Path(loop.cwd), env=loop.place.env)
    checks = {check.id: check for step in plan for check in step.task.checks}
    checks |= {check.id: check for check in loop.checks}
    if loop.spec.metric:
        checks[loop.spec.metric.check.id] = loop.spec.metric.check
    return gated.admit(tuple(checks.values()), loop, context.config)


def _begin(context: Context, loop: Loop, plan: list[Step], warnings: list[str]) -> tuple[Loop, Round]:
    loop = loop._replace(progress=Progress())
    verdict.watch_outside(loop)
    first, left_out = saving.begin(loop)
    warnings += [*left_out, *_inherited_doubts(context, loop)]
    loop = loop._replace(progress=Progress(first=first, start=first), totals=Totals(since=loop.armed_at))
    if loop.spec.plan:
        sized = loop.spec.plan._replace(size=len(plan))
        loop = tasks.at_step(loop._replace(spec=loop.spec._replace(plan=sized)), plan, plan[0])
    measured = measuring.measure(context, loop)
    warnings += measuring.vet_first_run(loop, _of_own_checks(loop, measured.results))
    progress = loop.progress._replace(
        tree=measured.tree_after, passed_at_arming=measured.passing, proven=not measured.passing
    )
    loop = loop._replace(progress=progress._replace(protected=verdict.protected(loop, measured.results)))
    if loop.spec.metric:
        loop, surprises = scoring.begin(context, loop, loop.spec.metric, checks_pass=measured.passing)
        warnings += surprises
    value = loop.progress.scores.first if loop.progress.scores else None
    return loop, Round(time.time(), "arm", measured.results, loop.session_id, first, 1 if plan else None, value)


def _of_own_checks(loop: Loop, results: Sequence[Result]) -> Sequence[Result]:
    """A task's check may need what the task is to make, so it need not be able to start yet."""
    return results[: len(loop.spec.checks)]


def _inherited_doubts(context: Context, loop: Loop) -> list[str]:
    """Name what the last loop here left in doubt, since a new one takes the files as they are."""
    last = loops.get(context.store, loops.last_in_folder(context.store, loop.cwd) or "")
    doubts = [doubt for doubt in last.progress.findings.doubts if doubt.path] if last and last.unfinished else []
    if not (last and doubts):
        return []
    return [f"{last.slug} left a doubt, and this loop takes the files as they now are: {doubts[0].line()}."]


def _go_on(context: Context, loop: Loop, warnings: list[str]) -> tuple[Loop, Round]:
    checkpoint = saving.take(loop)
    measured = measuring.measure(context, loop)
    warnings += measuring.vet_first_run(loop, _of_own_checks(loop, measured.results))
    first = saving.first(loop)  # a loop of belay 0.1.0 has named none yet
    progress = loop.progress._replace(
        first=first,
        start=loop.progress.start or first,
        tree=measured.tree_after,
        proven=verdict.has_proof(loop, rounds.baseline(context.store, loop.id)),
    )
    return loop._replace(progress=progress), Round(time.time(), "arm", measured.results, loop.session_id, checkpoint)
