"""What a test runner says it ran, and how that compares with an earlier run."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

MAX_NAMES = 300  # of failing tests, and of skipped ones. The counts are exact however many there are.

DoubtKind = Literal["no-summary", "failures", "unfinished", "now-skipped", "none-ran", "fewer"]


class Tally(NamedTuple):
    """The sum of every runner in one run of one check. A quiet runner may name fewer tests than it counts."""

    runners: tuple[str, ...] = ()
    passed: int = 0
    failed: int = 0  # errors too, but not the excused
    skipped: int = 0  # expected failures and to-dos too
    failing: tuple[str, ...] = ()
    skipping: tuple[str, ...] = ()
    finished: bool = True  # False if a runner gave up early, as `pytest -x` does or on a file that it cannot load
    unloaded: int = 0  # how many of `failed` are not tests but files that did not load, hooks or teardowns
    excused: tuple[str, ...] = ()  # failed, and named by --known-failure
    by_package: bool = False  # the counts are of packages, which is all that `go test` prints without -v
    busy_s: float | None = None  # how long the tests took, without the runner's own start, where that is known
    scripts: int = 0  # how many of `passed` are files that exited 0 and reported no test, which Node counts as one

    @property
    def ran(self) -> int:
        """How many tests ran to a pass or a failure."""
        return self.passed + self.failed - self.unloaded + len(self.excused)


class Doubt(NamedTuple):
    """Why a check's exit code is not enough to say that its tests ran and passed."""

    kind: DoubtKind
    reason: str  # a clause, such as "only 9 tests ran, and 12 did at arming"
    tests: tuple[str, ...] = ()


class Progress(NamedTuple):
    """The failures of one run, set against those at arming. Names are of test functions, without parameters."""

    fixed: tuple[str, ...]
    still_failing: tuple[str, ...]
    newly_failing: tuple[str, ...]
    now_skipped: tuple[str, ...]
    unknown: tuple[str, ...]  # failed at arming, and this run did not get to them


def function_of(test: str) -> str:
    """Return a test's name without its parameters, which may differ from run to run."""
    return re.sub(r"(?<=[\w)])\[.*\]$", "", test)


def functions_of(tests: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(function_of, tests)))


def combined(tallies: Sequence[Tally]) -> Tally | None:
    """Add up the tallies of several runners."""
    if not tallies:
        return None
    times = [tally.busy_s for tally in tallies if tally.busy_s is not None]
    return Tally(
        runners=tuple(dict.fromkeys(runner for tally in tallies for runner in tally.runners)),
        passed=sum(tally.passed for tally in tallies),
        failed=sum(tally.failed for tally in tallies),
        skipped=sum(tally.skipped for tally in tallies),
        failing=tuple(test for tally in tallies for test in tally.failing),
        skipping=tuple(test for tally in tallies for test in tally.skipping),
        finished=all(tally.finished for tally in tallies),
        unloaded=sum(tally.unloaded for tally in tallies),
        by_package=any(tally.by_package for tally in tallies),
        scripts=sum(tally.scripts for tally in tallies),
        busy_s=sum(times) if len(times) == len(tallies) else None,
    )


def doubt(armed: Tally | None, now: Tally | None, *, allow_fewer: bool = False) -> Doubt | None:
    """Answer "did the tests run?" for a check that passed. None means yes, or that there is only its exit code."""
    gone = [runner for runner in (armed or Tally()).runners if not now or runner not in now.runners]
    if gone:
        return Doubt("no-summary", f"{gone[0]} printed no summary of its tests, although it did at arming")
    if now is None:
        return None
    if now.failed:
        return Doubt("failures", f"the runner reports {now.failed} failed", tuple(now.failing))
    if not now.finished:
        return Doubt("unfinished", "the runner stopped before the end of its tests")
    if armed and (skips := _new_skips(armed, now)):
        return skips
    if not now.ran:
        return Doubt("none-ran", "every test was skipped" if now.skipped else "no test ran")
    return None if armed is None or allow_fewer else _fewer(armed, now)


def progress(armed: Tally | None, now: Tally, *, partial: bool = False) -> Progress:
    """Say what became of the tests that failed at arming. *partial* says that *now* is not of the whole suite."""
    before = functions_of(armed.failing if armed else ())
    failing = functions_of(now.failing)
    skipping = functions_of(now.skipping)
    excused = functions_of(now.excused)
    skipped = tuple(test for test in before if test in skipping and test not in failing)
    absent = tuple(test for test in before if test not in {*failing, *skipped, *excused})
    sure = now.finished and not partial and not now.unloaded and len(now.failing) >= now.failed
    return Progress(
        fixed=absent if sure else (),
        still_failing=tuple(test for test in failing if test in before),
        newly_failing=tuple(test for test in failing if test not in before),
        now_skipped=skipped,
        unknown=() if sure else absent,
    )


def _new_skips(armed: Tally, now: Tally) -> Doubt | None:
    """Find what failed at arming and is now skipped: by name, or else by a rise that no name accounts for."""
    skipped_then = set(armed.skipping)
    newly_skipped = functions_of(test for test in now.skipping if test not in skipped_then)
    named = tuple(test for test in functions_of(armed.failing) if test in newly_skipped)
    rise = now.skipped - armed.skipped
    if named and (rise > 0 or set(armed.failing) & set(now.skipping)):
        return Doubt("now-skipped", "what failed at arming is now skipped", named)
    all_named = len(now.skipping) >= now.skipped and len(armed.failing) >= armed.failed
    if armed.failed and armed.finished and not armed.unloaded and rise > 0 and not all_named:
        return Doubt("now-skipped", f"{armed.failed} failed at arming, and {rise} more than then are now skipped")
    return None


def _fewer(armed: Tally, now: Tally) -> Doubt | None:
    needed = armed.ran - armed.scripts - len(armed.excused)
    ran = now.ran - now.scripts
    if ran >= needed or now.by_package != armed.by_package:
        return None
    what = "packages ran tests" if now.by_package else "tests ran"
    return Doubt("fewer", f"fewer {what}: {ran}, against {needed} at arming")
