"""What one run of one check came to."""

from typing import Literal, NamedTuple

from belay.model.tally import Tally, functions_of

# "not-run" is for a slow check that a quick round left out, because another had already failed.
Outcome = Literal["passed", "failed", "timeout", "cannot-start", "not-run"]


class Result(NamedTuple):
    id: str
    description: str
    passed: bool
    outcome: Outcome
    detail: str  # one short line, such as "exited 1"
    excerpt: str  # the most useful lines of a failure's output; empty for a pass
    log: str | None  # the path of the full output
    duration_s: float
    signature: str  # equal for two runs that failed in the same way; empty for a pass
    tally: Tally | None = None  # None if no test runner that belay knows gave an account
    flaky: tuple[str, ...] = ()  # tests that failed and then passed on the same files
    partial: bool = False  # only the tests that failed last time ran, so this is never a pass and ends no loop
    number_line: str | None = None  # the last line of standard output with a number in it, if the caller asked
    wrote: bool = False  # it was slow and wrote in the project, so a later check may depend on it
    added_late: bool = False  # in a baseline: the check was added after the task began, so it ran on later files


def fails_alike(before: Result, now: Result) -> bool:
    """Say whether two results of one check agree, as far as what ran in both can show."""
    if "not-run" in (before.outcome, now.outcome):
        return True
    if (before.partial or now.partial) and before.tally and now.tally:
        then, since = set(functions_of(before.tally.failing)), set(functions_of(now.tally.failing))
        return then == since if before.tally.finished and now.tally.finished else not then.isdisjoint(since)
    return before.signature == now.signature


def is_full(results: tuple[Result, ...]) -> bool:
    """Say whether every check ran in whole. Only such a round may end a loop."""
    return not any(result.partial or result.outcome == "not-run" for result in results)
