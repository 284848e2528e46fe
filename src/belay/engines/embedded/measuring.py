"""Run a loop's checks."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from belay.base.errors import BelayError
from belay.checks.rounds import Round
from belay.checks.runner import Runner
from belay.engines import gated
from belay.engines.context import Context
from belay.engines.embedded import saving
from belay.engines.embedded.first_run import vet_first_run, watches
from belay.engines.places import describe
from belay.model.check import Check
from belay.model.loop import Loop
from belay.model.result import Result
from belay.store import rounds

__all__ = ["Measurement", "measure", "run", "vet_first_run"]

# hooks.json gives the hooks that run checks 24 hours, and the host says nothing when that runs out.
DEADLINE_S = 23 * 3600
_REMEMBERED_ROUNDS = 8


class Measurement(NamedTuple):
    results: tuple[Result, ...]
    tree_before: str
    tree_after: str

    @property
    def passing(self) -> bool:
        return all(result.passed for result in self.results)


def measure(context: Context, loop: Loop, *, quick: bool = False) -> Measurement:
    """Run a round. A *quick* one may end at its first fresh failure, and is then not `is_full`."""
    earlier = _earlier(context, loop)
    runner = _runner(context, loop, seen={result.id for results in earlier for result in results})
    round_ = Round(runner, loop.checks, earlier)
    before = saving.fingerprint(loop)
    results = round_.quick(files_changed=before != loop.progress.tree) if quick else round_.full()
    measured = Measurement(results, before, saving.fingerprint(loop))
    return measured if measured.tree_after == before else _on_final_files(runner, loop, measured)


def run(context: Context, loop: Loop, checks: Sequence[Check]) -> tuple[Result, ...]:
    """Run *checks* once, in whole and in order, in the loop's place. One that the gate stops fails without running."""
    return tuple(map(_runner(context, loop, seen=set()).run, checks))


def _on_final_files(runner: Runner, loop: Loop, measured: Measurement) -> Measurement:
    """Run checks that passed again, because the files changed meanwhile, as they do under `ruff check --fix`."""
    # A check that repairs what it finds fails and then passes, without being flaky.
    results = {result.id: _without_own_flake(result) for result in measured.results}
    tree = measured.tree_after
    # Files that change the second time too may change every time, so the check that sees them last stays out.
    for checks in (loop.checks, loop.checks[:-1]):
        if not all(result.passed for result in results.values()):
            break
        for check in checks:
            earlier = results[check.id]
            results[check.id] = _after(earlier, runner.run(check))
        last_tree, tree = tree, saving.fingerprint(loop)
        if tree == last_tree:
            break
    return Measurement(tuple(results.values()), measured.tree_before, tree)


def _without_own_flake(result: Result) -> Result:
    return result._replace(flaky=tuple(name for name in result.flaky if name != result.description))


def _after(earlier: Result, again: Result) -> Result:
    again = again._replace(flaky=earlier.flaky, wrote=earlier.wrote)
    return again if again.passed else again._replace(detail=f"{again.detail}, once the checks had changed the files")


def _earlier(context: Context, loop: Loop) -> list[tuple[Result, ...]]:
    """Return what the loop's present checks came to at the task's start, and in its latest rounds."""
    if not loop.progress.tree:  # it is being armed
        return []
    task = loop.progress.step.number if loop.progress.step else None
    latest = rounds.latest(context.store, loop.id, limit=_REMEMBERED_ROUNDS)
    stored = [rounds.baseline(context.store, loop.id), *(each.results for each in latest if each.task == task)]
    present = {(check.id, check.description) for check in loop.checks}
    return [tuple(result for result in results if (result.id, result.description) in present) for results in stored]


def _runner(context: Context, loop: Loop, *, seen: set[str]) -> Runner:
    """*seen* has the ids of the checks that have run before."""
    variables = _project_variables(loop)

    def objection(check: Check) -> str | None:
        if finding := gated.objection(check, loop, context.config):
            return f"the gate stops it: {describe(finding).rstrip('.')}"
        if variables is None:
            return "`env` in belay.toml is not as it was at arming; put it back, or ask the user to arm the loop again"
        return None if check.id in seen else watches(check, loop)

    return Runner(
        cwd=Path(loop.cwd),
        env=loop.place.env,
        log_dir=Path(loop.place.log_dir),
        deadline_s=DEADLINE_S,
        cancelled=context.watcher.cancelled,
        progress=context.watcher.progress,
        objection=objection,
        known_failures=loop.options.known_failures,
        numbers=[loop.spec.metric.check.id] if loop.spec.metric else [],
        session_id=loop.session_id or context.caller.session_id,
        extra_env=variables or (),
    )


def _project_variables(loop: Loop) -> tuple[tuple[str, str], ...] | None:
    """Return belay.toml's `env`, or None if it has changed: a variable can loosen a check."""
    if not loop.place.env_digest:
        return ()
    from belay.project import settings

    try:
        project = settings.load(Path(loop.cwd))
    except BelayError:
        return None
    return project.env if project and project.env_digest == loop.place.env_digest else None
