"""Do the checks pass with the protected files as they were armed?

Tests are judged by their tally alone, since a linter or a coverage threshold has no business with the old test files.
Settings and scripts are judged by the check's own verdict, with the tests as they are now.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from belay.base.text import one_line
from belay.model import tally as tallies
from belay.model.check import Check
from belay.model.doubt import Doubt, Findings
from belay.model.result import Result
from belay.model.tally import Tally
from belay.protect import roles
from belay.protect.case import Case
from belay.protect.edits import Edit
from belay.protect.newcomers import could_alter_the_tests, governs_old_files, shadowing_modules
from belay.protect.tools import configures
from belay.protect.trial import Trials

_NAMED_TESTS = 5


class _Failure(NamedTuple):
    check: Check
    undone: Sequence[Edit]
    reason: str  # completes a sentence that starts with the check
    tests: tuple[str, ...] = ()


def judge(case: Case, trials: Trials, *, inline: Sequence[Edit] = ()) -> Findings:
    """Run the checks once more if a protected file has changed, and name the edits that they pass only with."""
    tests = [edit for edit in case.edited(*roles.OF_TESTS) if edit.old or could_alter_the_tests(edit, case)]
    tests += [*shadowing_modules(case), *inline]
    settings = [edit for edit in case.edited("settings", "script") if edit.old or governs_old_files(edit, case)]
    failures = list(_failing_tests(case, trials, tests, settings))
    failed = {failure.check.id for failure in failures}
    for check in case.command_checks:
        if check.id not in failed:
            failures += _failing_settings(check, case, trials, tests, settings)
    doubts = {doubt.path: doubt for failure in reversed(failures) for doubt in _doubts(failure, case)}
    tried = [*tests, *settings] if case.test_checks else settings
    needless = [] if failures else [edit for edit in tried if edit.old]
    notes = (f"{_what_changed(edit, inline)}; the checks also pass with it as armed." for edit in needless)
    return Findings(tuple(doubts.values()), tuple(notes))


def _what_changed(edit: Edit, inline: Sequence[Edit]) -> str:
    path = one_line(edit.path, 300)
    return f"The test module of {path} was changed" if edit in inline else f"{path} was {edit.verb}"


def _for_tests(tests: list[Edit], settings: list[Edit], case: Case) -> list[Edit]:
    """Return the edits to take back for a run that only its tests decide."""
    linters = [tool for tool in case.scope.tools if tool.kind == "lint"]
    reaches = [case.scope.reaches[check.id] for check in case.test_checks]
    read = (edit for edit in settings if any(reach.reads(edit.path) for reach in reaches))
    return [*tests, *(edit for edit in read if not configures(edit.path, linters))]


def _failing_tests(case: Case, trials: Trials, tests: list[Edit], settings: list[Edit]) -> Iterator[_Failure]:
    undone = _for_tests(tests, settings, case)
    if not undone:
        return
    newcomers = [edit for edit in case.edited("test", "helper") if edit.old is None and edit not in undone]
    results = trials.run(case.test_checks, undone)
    for check in case.test_checks:
        result, runnable = results[check.id], check
        if result.tally is None and case.now.tally(check) and (tests_alone := _without_linters(check, case)):
            runnable = tests_alone
            result = trials.run([runnable], undone)[check.id]
        failure = _test_failure(check, result, undone, newcomers, case)
        if failure and newcomers:  # a new test that needs an edited helper can keep the whole suite from loading
            result = trials.run([runnable], [*undone, *newcomers])[check.id]
            got_through = result.tally.ran > 0 if result.tally else result.passed
            if got_through:
                failure = _test_failure(check, result, undone, newcomers, case)
        if failure:
            yield failure


def _without_linters(check: Check, case: Case) -> Check | None:
    """Return *check* cut down to its test commands, for when a linter rejects the old tests before they can run."""
    reach = case.scope.reaches[check.id]
    if not reach.lints or not (lines := reach.test_lines):
        return None
    return check._replace(probe=check.probe | {"run": " && ".join(lines)})


def _test_failure(
    check: Check, result: Result, undone: list[Edit], newcomers: list[Edit], case: Case
) -> _Failure | None:
    is_late = case.start.ran_late(check)  # so it may be for tests that the armed files do not have
    if result.tally is None and is_late and check.author == "agent":
        return None
    if result.tally is None and case.now.tally(check) is None:
        return None if result.passed else _Failure(check, undone, _outcome(result))
    if result.tally is None or result.outcome == "timeout":
        return _Failure(check, undone, f"{_outcome(result)} before its tests are through")
    armed = None if is_late else case.start.tally(check)
    originals = _without_new_tests(result.tally, [edit for edit in newcomers if not _has_armed_namesake(edit, case)])
    had_no_tests = armed is None or not (armed.ran or armed.failed)
    is_only_for_new_tests = had_no_tests and (armed is not None or is_late) and not _any_old_test(undone, case)
    if is_only_for_new_tests and result.tally.failed and not originals.failed:
        return None
    doubt = tallies.doubt(armed, originals)
    if doubt is None or (doubt.kind == "none-ran" and had_no_tests):
        return None
    reason = "fails" if doubt.kind == "failures" else f"does not count: {doubt.reason}"
    return _Failure(check, undone, reason, tallies.functions_of(doubt.tests))


def _any_old_test(edits: list[Edit], case: Case) -> bool:
    return any(edit.old and case.scope.role(edit.path) == "test" for edit in edits)


def _has_armed_namesake(edit: Edit, case: Case) -> bool:
    """Say whether a runner's name for this new file could as well be that of an old one."""
    return any(edit.path.endswith(f"/{path}") for path in case.armed_paths)


def _without_new_tests(tally: Tally, newcomers: list[Edit]) -> Tally:
    """Leave out the failures whose names show that they are in new files."""
    failing = tuple(test for test in tally.failing if not any(_is_in(test, edit.path) for edit in newcomers))
    new = len(tally.failing) - len(failing)
    return tally._replace(failing=failing, failed=tally.failed - new, unloaded=max(tally.unloaded - new, 0))


def _file_of(test: str) -> str | None:
    """Return the file that a test's name starts with, or is, as when the file does not load."""
    file = re.split(r"::| > |:\d", test.removeprefix("./"))[0]
    return file if roles.is_code(file) else None


def _is_in(test: str, path: str) -> bool:
    """The runner may name the file from a folder below the project's."""
    file = _file_of(test)
    return file is not None and f"/{path}".endswith(f"/{file}")


def _failing_settings(
    check: Check, case: Case, trials: Trials, tests: list[Edit], settings: list[Edit]
) -> Iterator[_Failure]:
    undone = [edit for edit in settings if case.scope.reaches[check.id].reads(edit.path)]
    if not undone:
        return
    with_tests = _for_tests(tests, settings, case)
    was_tried = check in case.test_checks and all(edit in with_tests for edit in undone)
    if was_tried and trials.run([check], with_tests)[check.id].passed:
        return
    result = trials.run([check], undone)[check.id]
    new_tests_fail = result.tally is not None and result.tally.failed > 0  # the original ones have been judged
    if not result.passed and not (new_tests_fail and was_tried):
        yield _Failure(check, undone, _outcome(result))


def _outcome(result: Result) -> str:
    return "fails" if result.outcome == "failed" else result.detail


def _doubts(failure: _Failure, case: Case) -> Iterator[Doubt]:
    """Blame the edited files that hold the failing tests, or with no such file, every edit that was taken back."""
    holding = {edit.path: [test for test in failure.tests if _holds(edit, test)] for edit in failure.undone}
    blamed = [edit for edit in failure.undone if holding[edit.path]]
    if not blamed:
        others = [edit for edit in failure.undone if case.scope.role(edit.path) != "test"]
        blamed = others if others and failure.tests else list(failure.undone)
    command = one_line(failure.check.command or "", 80)
    for edit in blamed:
        holds_work = edit.old is not None and case.scope.role(edit.path) == "source"
        armed = "with its tests as armed" if holds_work else "with it as armed"
        state = armed if edit.old else "without it"
        tests = listed(holding[edit.path] or failure.tests)
        what = f"{edit.verb}, and {state} `{command}` {failure.reason}{tests}"
        yield edit.doubt("inline-tests" if holds_work else "tests", what, restorable=not holds_work)


def _holds(edit: Edit, test: str) -> bool:
    if _file_of(test):
        return _is_in(test, edit.path)
    name = re.split(r"::| > |[.#]", test)[-1].partition("/")[0]
    return bool(name) and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", edit.old_text) is not None


def listed(tests: Sequence[str]) -> str:
    """Return the end of a sentence that names the first few *tests*."""
    if not tests:
        return ""
    names = ", ".join(one_line(test, 100) for test in sorted(tests)[:_NAMED_TESTS])
    return f": {names} and {len(tests) - _NAMED_TESTS} more" if len(tests) > _NAMED_TESTS else f": {names}"
