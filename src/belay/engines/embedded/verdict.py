"""When every check passes, find out whether that means that the work is done."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from belay.base import paths
from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.checkpoints import Checkpoints, repository
from belay.checks import known
from belay.checks.environment import restore_env
from belay.checks.probe import Cancelled
from belay.engines.context import Context
from belay.engines.embedded import measuring, saving
from belay.model.doubt import Doubt, Findings, merged
from belay.model.loop import Loop
from belay.model.progress import Protected
from belay.model.result import Result
from belay.project import settings
from belay.protect import swap
from belay.protect.reach import Project
from belay.protect.scope import Scope, Terms

_KEPT_DOUBTS = 50
_KEPT_NOTES = 100


def own_files(context: Context, loop: Loop) -> AbstractContextManager[None]:
    """Wait until no other loop's verdict has stand-ins in the project, and keep them out until the block ends."""
    return swap.unswapped(Path(loop.cwd), waiting=lambda: _unless_cancelled(context))


def watch_outside(loop: Loop) -> None:
    """Have the loop's checkpoints hold what its checks rely on outside its folder. Call it before the first."""
    checkpoints = saving.checkpoints(loop)
    terms = _terms(loop, patterns=())
    if outside := Scope(Project(checkpoints.root, terms.env), terms).above():
        paths.private_dir("loops", loop.id)
        checkpoints.include(outside)


def protected(loop: Loop, results: Sequence[Result]) -> Protected | None:
    """Sum up what a new loop protects, given the first run of its checks. None if test edits are allowed."""
    if loop.options.allow_test_edits:
        return None
    checkpoints = saving.checkpoints(loop)
    terms = _terms(loop, _patterns(checkpoints, loop.progress.first))
    files = checkpoints.files(loop.progress.first)
    scope = Scope(Project(checkpoints.root, terms.env), terms, results)
    return scope.summary(path for path, file in files.items() if not file.ignored)


def has_proof(loop: Loop, baseline: Sequence[Result]) -> bool:
    """Say whether a check failed before the work. One that was dropped, or has only known failures, did not."""
    ids = {check.id for check in loop.checks}
    return any(result.id in ids and _is_proof(result, loop.options.known_failures) for result in baseline)


def examine(
    context: Context, loop: Loop, results: Sequence[Result], baseline: Sequence[Result], *, checkpoint: str = ""
) -> Findings:
    """Judge passing *results* against the task's *baseline* and its checkpoint, `loop.progress.start`.

    *checkpoint* is that of the round, if it has one. The checks may run again, so do not call this in `own_files`.
    """
    from belay.protect import proof, questions  # their parsers are slow to import, and most rounds fail
    from belay.protect.case import Bench, Case, Round

    checkpoints = saving.checkpoints(loop)
    try:
        first = saving.first(loop)
        start = Round(loop.progress.start or first, baseline)
        now = Round(checkpoint or checkpoints.take().id, results)
        terms = _terms(loop, _patterns(checkpoints, first))
        case = Case(checkpoints, terms, start=start, now=now, unproven_at=_unproven_at(loop))
    except BelayError as error:
        return Findings((Doubt("unverified", "", f"the work cannot be compared with its start: {error}"),))
    apart = loop._replace(place=loop.place._replace(log_dir=f"{loop.place.log_dir}/verdict"))
    bench = Bench(
        run=lambda checks: measuring.run(context, apart, checks),
        keep_in=loop.folder / "kept",
        waiting=lambda: _unless_cancelled(context),
    )
    found = questions.ask(case, bench, allow_test_edits=loop.options.allow_test_edits, owes_proof=loop.owes_proof)
    if loop.progress.proven and not (loop.options.allow_passing or loop.spec.metric):
        found = merged(found, proof.unless_by_chance(case))
    return Findings(found.doubts[:_KEPT_DOUBTS], (*_kept_versions(bench.keep_in), *found.notes)[:_KEPT_NOTES])


def _is_proof(result: Result, known_failures: Sequence[str]) -> bool:
    tally = known.set_apart(result.tally, known_failures) if result.tally else None
    is_excused = tally is not None and bool(tally.excused) and not tally.failed
    return not (result.passed or is_excused)


def _unproven_at(loop: Loop) -> str:
    step = loop.progress.step
    had_no_proof = step is not None and any(doubt.kind == "no-proof" for doubt in step.findings.doubts)
    return loop.progress.taken_up if had_no_proof else ""


def _unless_cancelled(context: Context) -> None:
    if context.watcher.cancelled():
        raise Cancelled


def _terms(loop: Loop, patterns: Sequence[str]) -> Terms:
    metric = loop.spec.metric.check.command if loop.spec.metric else None
    return Terms(loop.checks, restore_env(loop.place.env), patterns, metric)


def _patterns(checkpoints: Checkpoints, first: str) -> list[str]:
    """Return `protect` from the nearest belay.toml, as that was at arming."""
    root = checkpoints.root
    folders = (root, *root.parents)[: len(root.relative_to(repository.top(root) or root).parts) + 1]
    places = {"../" * depth + settings.NAME: folder / settings.NAME for depth, folder in enumerate(folders)}
    found = checkpoints.read_many(first, places)
    for path, place in places.items():
        if path in found:
            return settings.parse(place, found[path].data.decode(errors="replace")).protect_under(root)
    return []


def _kept_versions(keep_in: Path) -> list[str]:
    """Name the newest versions of files that were written while their stand-ins were in place."""
    moments = sorted(keep_in.glob("*"), reverse=True)[:10]
    kept = ((path.relative_to(moment), path) for moment in moments for path in moment.rglob("*") if not path.is_dir())
    return [
        f"{one_line(str(name), 300)} was written while belay ran the checks on older files. "
        f"That version is kept as {one_line(str(path), 600)}."
        for name, path in kept
    ]
