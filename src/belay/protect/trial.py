"""Run checks with some files as they were at the start of the task, and leave no trace of the run."""

import os
import shutil
import time
from collections.abc import Sequence

from belay.base.errors import BelayError
from belay.checks import writes
from belay.model.check import Check
from belay.model.result import Result
from belay.protect import roles
from belay.protect.case import Bench, Case
from belay.protect.edits import Edit
from belay.protect.swap import swapped, unswapped
from belay.protect.swap.journal import StandIn, place_to_keep

_CLOCK_STEPS_S = 0.03  # so that the stand-ins do not look written by the run


class Trials:
    """No check runs twice on the same files."""

    def __init__(self, case: Case, bench: Bench) -> None:
        self._case = case
        self._bench = bench
        self._results: dict[tuple[frozenset[str], str, str | None], Result] = {}

    def run(self, checks: Sequence[Check], undone: Sequence[Edit], *, rebuild: bool = False) -> dict[str, Result]:
        """Return each check's result, by id, with the *undone* edits taken back. Raises BelayError if it cannot.

        With *rebuild*, checks that built something run again afterwards, since no checkpoint holds a build.
        """
        files = frozenset(edit.path for edit in undone)
        keys = {check.id: (files, check.id, check.command) for check in checks}
        if needed := [check for check in checks if keys[check.id] not in self._results]:
            self._results |= {keys[result.id]: result for result in self._run(needed, undone, rebuild=rebuild)}
        return {check_id: self._results[key] for check_id, key in keys.items()}

    def _run(self, checks: Sequence[Check], undone: Sequence[Edit], *, rebuild: bool) -> Sequence[Result]:
        case, bench = self._case, self._bench
        stand_ins = {edit.path: StandIn(*edit.old) if edit.old else None for edit in undone}
        with swapped(case.root, stand_ins, keep_in=bench.keep_in, waiting=bench.waiting):
            time.sleep(_CLOCK_STEPS_S)
            started_at = time.time()
            results = bench.run(checks)
            is_stale = rebuild and writes.wrote_since(case.root, started_at)
        with unswapped(case.root, waiting=bench.waiting):
            if is_stale:
                bench.run(checks)
            self._clean_up(checks, undone)
        return results

    def _clean_up(self, checks: Sequence[Check], undone: Sequence[Edit]) -> None:
        """Discard what the run wrote. Raises BelayError if someone has changed the code meanwhile."""
        case = self._case
        changed = [change.path for change in case.checkpoints.changes(case.now.checkpoint) if not change.ignored]
        output = [path for path in changed if writes.is_by_product(path) or self._seems_output(path, checks, undone)]
        for path in output:
            if os.path.lexists(case.root / path) and not writes.is_by_product(path):
                shutil.copy(case.root / path, place_to_keep(self._bench.keep_in, path), follow_symlinks=False)
        case.checkpoints.write_back(case.now.checkpoint, output)
        for path in changed:
            if roles.is_code(path) and path not in output:
                raise BelayError(f"{path} changed meanwhile, so the checks have yet to pass with it")

    def _seems_output(self, path: str, checks: Sequence[Check], undone: Sequence[Edit]) -> bool:
        """The user may have saved a file meanwhile, so one counts as the run's only if there is a sign of that."""
        scope = self._case.scope
        if roles.is_code(path):
            return any(scope.reaches[check.id].rewrites_source for check in checks)
        name = os.path.basename(path)
        is_named = name in scope.commands or any(name in edit.old_text for edit in undone)
        return is_named or roles.role_by_path(path) == "data"
