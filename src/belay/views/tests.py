"""How tallies are worded."""

from collections.abc import Sequence

from belay.base.text import one_line, plural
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
    if before is None or before.unloaded or not (before.failing or now.tally.failing):
        return summary(now.tally)
    change = progress(before, now.tally)
    parts = []
    owed = len(set(functions_of(before.failing)) - set(functions_of(now.tally.excused)))
    if change.fixed or (owed and not change.unknown):
        parts.append(f"{len(change.fixed)} of {owed} fixed")
    if count := len(change.still_failing):
        parts.append("1 fails as it did at arming" if count == 1 else f"{count} fail as they did at arming")
    if count := len(change.newly_failing):
        parts.append("1 new failure" if count == 1 else f"{count} new failures")
    if change.now_skipped:
        parts.append(f"{len(change.now_skipped)} now skipped")
    if change.unknown:
        parts.append(f"{len(change.unknown)} not seen in this run")
    return "; ".join(parts) or summary(now.tally)


def names(tests: Sequence[str]) -> str:
    """List the first few of *tests*."""
    shown = ", ".join(one_line(test, 100) for test in tests[:_LISTED])
    return shown if len(tests) <= _LISTED else f"{shown} and {len(tests) - _LISTED} more"
