"""How tallies are worded."""

from collections.abc import Sequence

from belay.base.masking import safe
from belay.base.text import one_line, plural
from belay.model.check import Check
from belay.model.result import Result
from belay.model.tally import Tally, functions_of, progress

_LISTED = 3


def summary(tally: Tally) -> str:
    """Return the counts, such as `12 passed, 1 failed, 2 skipped`."""
    counts = {"passed": tally.passed, "failed": tally.failed, "skipped": tally.skipped}
    parts = [f"{count} {word}" for word, count in counts.items() if count]
    if tally.excused:
        parts.append(plural(len(tally.excused), "known failure"))
    if not parts:
        return "no test ran"
    return ("packages: " if tally.by_package else "") + ", ".join(parts)


def progress_line(armed: Result | None, now: Result) -> str:
    """Set a check's tests against arming's: `9 of 12 fixed; 3 fail as they did at arming`. Empty with no tally."""
    if now.tally is None:
        return ""
    before = armed.tally if armed else None
    names_all = before and not before.unloaded and len(before.failing) >= before.failed
    if not (before and names_all and (before.failing or now.tally.failing)):
        return summary(now.tally)
    change = progress(before, now.tally)
    parts = []
    owed = len(set(functions_of(before.failing)) - set(functions_of(now.tally.excused)))
    if change.fixed or (owed and not change.unknown):
        parts.append(f"{len(change.fixed)} of {owed} fixed")
    if count := len(change.still_failing):
        parts.append("1 fails as it did at arming" if count == 1 else f"{count} fail as they did at arming")
    if change.newly_failing:
        parts.append(plural(len(change.newly_failing), "new failure" if before.finished else "other failure"))
    if change.now_skipped:
        parts.append(f"{len(change.now_skipped)} now skipped")
    if change.unknown:
        parts.append(f"{len(change.unknown)} not seen in this run")
    return "; ".join(parts) or summary(now.tally)


def new_failures(armed: Result | None, now: Result) -> tuple[str, ...]:
    """Return the tests that fail now and did not at arming. If a file did not load then, nobody can say."""
    if not (armed and armed.tally and now.tally) or armed.tally.unloaded or not armed.tally.finished:
        return ()
    if len(armed.tally.failing) < armed.tally.failed:
        return ()
    return progress(armed.tally, now.tally).newly_failing


def brief(baseline: Sequence[Result], results: Sequence[Result]) -> str:
    """Sum up a round for the status line: `9/12 tests fixed`, `2 tests failing`, or nothing."""
    armed = {result.id: result.tally for result in baseline if result.tally and not result.tally.unloaded}
    changes = [progress(armed.get(result.id), result.tally) for result in results if result.tally]
    fixed = sum(len(change.fixed) for change in changes)
    left = sum(len(change.still_failing + change.now_skipped + change.unknown) for change in changes)
    if fixed or left:
        return f"{fixed}/{fixed + left} tests fixed"
    failed = sum(result.tally.failed for result in results if result.tally)
    return f"{plural(failed, 'test')} failing" if failed else ""


def judged_by_exit_code(results: Sequence[Result], checks: Sequence[Check]) -> list[str]:
    """Return arming's line about the commands that gave no tally, if there are any."""
    commands = {check.id for check in checks if check.path == "exitCode"}
    bare = [safe(result.description, 60) for result in results if result.id in commands and not result.tally]
    return [f"  No tally of tests, so judged by exit code alone: {names(bare)}"] if bare else []


def names(tests: Sequence[str]) -> str:
    """List the first few of *tests*."""
    shown = ", ".join(one_line(test, 100) for test in tests[:_LISTED])
    return shown if len(tests) <= _LISTED else f"{shown} and {len(tests) - _LISTED} more"
