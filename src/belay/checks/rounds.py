"""Decide what a round runs. A full one runs everything; a quick one runs until it has a fresh failure for a hold.

A quick round takes two shortcuts: it puts off a slow check that passed last time, and it runs a slow suite's failing
tests alone. A shortcut can cause a failure of its own, so after one, only a failure that was seen before is believed.
Otherwise the checks run in the user's order, and a round that passes has always run them so.
"""

import re
import time
from collections.abc import Sequence

from belay.checks import history
from belay.checks.history import SLOW_S, Past, failing_in
from belay.checks.instruments import NARROWABLE
from belay.checks.runner import Runner
from belay.checks.writes import wrote_since
from belay.model.check import Check
from belay.model.result import Result

# A test may fail only on its own, and go on doing so after the work is done.
_MAX_ROUNDS_ON_TRUST = 4


class Round:
    """One round of *checks*. *earlier* has the results of earlier rounds, oldest first, beginning with arming's."""

    def __init__(self, runner: Runner, checks: Sequence[Check], earlier: Sequence[tuple[Result, ...]] = ()) -> None:
        self._runner = runner
        self._checks = checks
        self._earlier = earlier
        self._pasts = history.pasts(earlier)

    def full(self) -> tuple[Result, ...]:
        return tuple(map(self._run, self._checks))

    def quick(self, *, files_changed: bool) -> tuple[Result, ...]:
        """*files_changed* says whether any has since the last round."""
        results: dict[str, Result] = {}
        if history.rounds_on_trust(self._earlier) < _MAX_ROUNDS_ON_TRUST:
            results = self._with_shortcuts(files_changed)
        has_its_inputs = True
        for at, check in enumerate(self._checks):
            if check.id in results:
                if results[check.id].partial:
                    has_its_inputs = has_its_inputs and not self._reads_coverage(at)
                continue
            has_failure = not all(result.passed for result in results.values())
            if has_its_inputs and not (has_failure and self._is_slow(check)):
                results[check.id] = self._run(check)
            else:
                results[check.id] = _not_run(check)
                has_its_inputs = has_its_inputs and not self._may_feed(at)
        return tuple(results[check.id] for check in self._checks)

    def _with_shortcuts(self, files_changed: bool) -> dict[str, Result]:
        """Look for a failure that was seen before. Without one, return only what ran in the user's order."""
        failed_at = [at for at, check in enumerate(self._checks) if self._failed_last_time(check)]
        in_order: dict[str, Result] = {}
        out_of_order: dict[str, Result] = {}
        put_off = False
        for at, check in enumerate(self._checks[: max(failed_at, default=-1) + 1]):
            result = self._failing_tests_alone(check, files_changed) if at in failed_at else None
            if result is None:
                narrowed = at in failed_at and self._can_narrow(check, files_changed)
                is_likely_to_pass = narrowed or at not in failed_at
                if at < failed_at[-1] and is_likely_to_pass and self._is_slow(check) and not self._may_feed(at):
                    put_off = True
                    continue
                if put_off and narrowed:
                    break
                result = self._run(check)
            (out_of_order if put_off else in_order)[check.id] = result
            if not result.passed:
                return in_order | out_of_order if at in failed_at else in_order
        return in_order

    def _failing_tests_alone(self, check: Check, files_changed: bool) -> Result | None:
        """Return a result only if it settles the check for this round."""
        if not self._can_narrow(check, files_changed):
            return None
        past = self._pasts[check.id]
        # Those that failed at arming come too, so that the hold can say how many are fixed.
        result = self._run(check, only=list(dict.fromkeys([*past.failing, *failing_in(past.first)])))
        if not result.partial or result.outcome == "timeout":
            return result
        failing = set(failing_in(result))
        return result if failing and failing <= set(past.failing) else None

    def _can_narrow(self, check: Check, files_changed: bool) -> bool:
        past = self._pasts[check.id]
        # A stop with no change, after a partial run, is how the agent asks for the whole suite.
        return past.has_slow_tests and _is_narrowable(past.last) and (files_changed or not past.last.partial)

    def _run(self, check: Check, only: Sequence[str] = ()) -> Result:
        started_at = time.time()
        result = self._runner.run(check, only=only)
        if result.partial:
            return result
        result = self._confirmed(check, result)
        if result.duration_s > SLOW_S and check is not self._checks[-1]:
            return result._replace(wrote=wrote_since(self._runner.cwd, started_at))
        return result

    def _confirmed(self, check: Check, first: Result) -> Result:
        """Run a new failure again before it is called a regression. What then passes is flaky."""
        past = self._pasts.get(check.id)
        if first.outcome != "failed" or past is None:
            return first
        new = [test for test in failing_in(first) if test not in past.failing]
        if not past.last.passed and not (new and _named_every_failure(past)):
            return first
        second = self._runner.run(check, only=new if _is_narrowable(first) else (), again=True)
        if second.partial:
            if set(new) <= set(failing_in(second)) or not (second.tally and second.tally.finished):
                return first
            second = self._runner.run(check, again=True)  # it may fail only after some other test
        if not second.passed and not (second.tally and second.tally.finished):
            return first
        flaky = tuple(test for test in new if test not in failing_in(second))
        return second._replace(flaky=flaky or ((check.description,) if second.passed else ()))

    def _is_slow(self, check: Check) -> bool:
        return check.id in self._pasts and self._pasts[check.id].is_slow

    def _failed_last_time(self, check: Check) -> bool:
        return check.id in self._pasts and not self._pasts[check.id].last.passed

    def _may_feed(self, at: int) -> bool:
        """Say whether a later check may need what this slow one makes."""
        from belay.checks import programs

        check = self._checks[at]
        if check is self._checks[-1]:
            return False
        whole = self._pasts[check.id].whole
        if whole.tally and self._reads_coverage(at):
            return True
        return whole.wrote or programs.prepares(check, self._runner.cwd, self._runner.env)

    def _reads_coverage(self, at: int) -> bool:
        """Say whether a check after this one may read the coverage that its tests record."""
        return any(re.search(r"(?<![a-z])l?cov", later.command or "") for later in self._checks[at + 1 :])


def _is_narrowable(result: Result) -> bool:
    return bool(result.tally and result.tally.failing and set(result.tally.runners) <= set(NARROWABLE))


def _named_every_failure(past: Past) -> bool:
    tally = past.whole.tally
    return bool(tally and tally.finished and not tally.unloaded and len(tally.failing) >= tally.failed)


def _not_run(check: Check) -> Result:
    detail = "did not run, as another check had already failed"
    return Result(check.id, check.description, False, "not-run", detail, "", None, 0, "")
