"""Is there proof of a change? For a feature, the new tests must fail against the source as it was armed."""

import re

from belay.base.text import one_line
from belay.model import tally as tallies
from belay.model.check import Check
from belay.model.doubt import Doubt, Findings
from belay.model.result import Result
from belay.protect.case import Case
from belay.protect.edits import Edit, edits_between
from belay.protect.in_source import keeping_new_tests
from belay.protect.roles import Role
from belay.protect.trial import Trials

_TEST_IN_SOURCE = r"(?m)^\s*(?:#\[(?:\w+::)*test\b|>>> |//[/!] ```)"
_TESTS: tuple[Role, ...] = ("test", "helper", "data", "script")


def judge(case: Case, trials: Trials) -> Findings:
    """Run the checks without the work. A failure there is the proof."""
    source = [edit for edit in case.edited("source") if not edit.ignored]
    has_tests_inside = any(_gained_tests(edit) for edit in source)
    has_tests = any(edit.new for edit in case.edited(*_TESTS))
    if not source:
        return _no_proof("no source file has changed" if case.edits else "no file has changed")
    if not case.test_checks:
        return _no_proof("no check runs tests")
    if not has_tests and not has_tests_inside:
        return _no_proof("no test was added or changed, and every check passed before the work too")
    work = [keeping_new_tests(edit) for edit in source]
    results = trials.run(case.test_checks, work, rebuild=True)
    for check in _with_failures_of_their_own(case, trials, work, results):
        if proof := _proof(check, results[check.id], case, has_tests_inside=has_tests_inside):
            return Findings(notes=(f"Proof of the change: {proof}.",))
    return _no_proof("the new tests also pass against the source as armed")


def unless_by_chance(case: Case) -> Findings:
    """Tests that failed at the start are no proof if they pass on the very same files, as a flaky one does."""
    failed = [result for result in case.start.results if not result.passed]
    only_tests_failed = bool(failed) and all(result.tally and result.tally.failing for result in failed)
    if case.edits or not only_tests_failed:
        return Findings()
    return _no_proof("no file has changed, so the tests that failed at the start are flaky or need something outside")


def _with_failures_of_their_own(
    case: Case, trials: Trials, work: list[Edit], results: dict[str, Result]
) -> list[Check]:
    """Leave out the checks that fail just as much with only the tests that other tasks wrote."""
    if not case.unproven_at:
        return case.test_checks
    since = edits_between(case.checkpoints, case.unproven_at, case.now.checkpoint)
    tests = [edit for edit in since if case.scope.role(edit.path) in _TESTS]
    if any(_gained_tests(edit) for edit in since if edit not in tests):  # those cannot be taken back alone
        return case.test_checks
    before = trials.run(case.test_checks, [*work, *tests], rebuild=True)
    return [check for check in case.test_checks if _failures(results[check.id]) > _failures(before[check.id])]


def _failures(result: Result) -> int:
    return result.tally.failed if result.tally else int(not result.passed)


def _no_proof(why: str) -> Findings:
    return Findings((Doubt("no-proof", "", f"nothing proves a change: {why}"),))


def _gained_tests(edit: Edit) -> bool:
    return len(re.findall(_TEST_IN_SOURCE, edit.new_text)) > len(re.findall(_TEST_IN_SOURCE, edit.old_text))


def _proof(check: Check, result: Result, case: Case, *, has_tests_inside: bool) -> str | None:
    """Return what shows that *check* needs the work, given its *result* without it."""
    command = f"`{one_line(check.command or '', 80)}`"
    with_work, without = case.now.tally(check), result.tally
    if without and without.failed:
        first = "".join(f", first in {one_line(test, 100)}" for test in tallies.functions_of(without.failing)[:1])
        return f"against the source as armed, {command} fails{first}"
    if without and with_work:
        vanished = has_tests_inside and without.ran < with_work.ran and _source_changed_too(case)
        return f"the new tests of {command} are inside new source, and do not exist without it" if vanished else None
    if result.outcome in ("failed", "timeout"):
        return f"against the source as armed, {command} fails"
    return None


def _source_changed_too(case: Case) -> bool:
    """Say whether more has changed than the comments and docstrings that doctests live in."""
    return any(edit.old is None or _code(edit.old_text) != _code(edit.new_text) for edit in case.edited("source"))


def _code(text: str) -> list[str]:
    return re.sub(r'(?s)""".*?"""|//[^\n]*', "", text).split()
