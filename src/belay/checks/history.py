"""What earlier rounds say about each check: how long it takes, and what failed."""

from collections.abc import Sequence
from typing import NamedTuple

from belay.model.result import Result, is_full
from belay.model.tally import functions_of

SLOW_S = 2.0


class Past(NamedTuple):
    first: Result
    whole: Result  # its latest run that was not partial
    last: Result

    @property
    def is_slow(self) -> bool:
        return self.whole.duration_s > SLOW_S

    @property
    def has_slow_tests(self) -> bool:
        """Running fewer tests saves nothing when the time goes into starting the runner."""
        busy_s = self.whole.tally.busy_s if self.whole.tally else None
        return self.is_slow and (busy_s is None or busy_s > SLOW_S * 0.75)

    @property
    def failing(self) -> tuple[str, ...]:
        """The test functions that were failing when last seen. A partial run that ended early did not see them all."""
        ended_early = self.last.partial and not (self.last.tally and self.last.tally.finished)
        return functions_of([*failing_in(self.last), *(failing_in(self.whole) if ended_early else ())])


def pasts(rounds: Sequence[Sequence[Result]]) -> dict[str, Past]:
    """Return the past of each check that has run. *rounds* are oldest first."""
    known: dict[str, Past] = {}
    for results in rounds:
        for result in results:
            past = known.get(result.id)
            if result.outcome == "not-run" or (result.partial and not past):
                continue
            whole = past.whole if past and result.partial else result
            known[result.id] = Past(past.first if past else result, whole, result)
    return known


def rounds_on_trust(rounds: Sequence[tuple[Result, ...]]) -> int:
    """Count the latest rounds that were not full, and in which the same checks and tests failed."""
    count = 0
    for results in reversed(rounds):
        if is_full(results) or _failures(results) != _failures(rounds[-1]):
            break
        count += 1
    return count


def failing_in(result: Result) -> tuple[str, ...]:
    return functions_of(result.tally.failing) if result.tally else ()


def _failures(results: Sequence[Result]) -> set[tuple[str, ...]]:
    failed = [result for result in results if result.outcome not in ("passed", "not-run")]
    return {(result.id, *sorted(failing_in(result))) for result in failed}
