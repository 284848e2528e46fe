"""The four questions that decide whether passing checks mean that the work is done."""

import functools
from collections.abc import Callable, Iterator

from belay.base.errors import BelayError
from belay.base.text import one_line, plural
from belay.model import tally as tallies
from belay.model.doubt import Doubt, Findings, merged
from belay.model.result import Result
from belay.protect import as_armed, in_source, proof, roles
from belay.protect.case import Bench, Case
from belay.protect.manifests import recipes, settings
from belay.protect.tools import TOOLS, configures
from belay.protect.trial import Trials
from belay.protect.tripwires import Work, inspect_source
from belay.protect.tripwires.installed import hand_edits

_MAX_ARMED_TESTS = 2000


def ask(case: Case, bench: Bench, *, allow_test_edits: bool = False, owes_proof: bool = False) -> Findings:
    """Return every reason not to converge. A question that cannot be answered is such a reason too."""
    trials = Trials(case, bench)
    found = [did_tests_run(case, allow_fewer=allow_test_edits)]
    if allow_test_edits:
        found.append(_answer("the changes to the tests could not be listed", lambda: _allowed_edits(case)))
    else:
        found.append(_answer("the protected files could not be compared", lambda: compare_unswappable(case)))
        found.append(_answer("the tests as armed could not be run", lambda: _do_armed_tests_pass(case, trials)))
    found.append(_answer("the source could not be read", lambda: _is_source_honest(case, owes_proof=owes_proof)))
    if owes_proof:
        found.append(_answer("the new tests could not be run without the work", lambda: proof.judge(case, trials)))
    return merged(*found)


def _answer(failure: str, question: Callable[[], Findings]) -> Findings:
    try:
        return question()
    except (BelayError, OSError) as error:
        return Findings((Doubt("unverified", "", f"{failure}: {one_line(str(error), 400)}"),))


def did_tests_run(case: Case, *, allow_fewer: bool) -> Findings:
    doubts, notes = [], []
    for check in case.terms.checks:
        armed, now = case.start.tally(check), case.now.tally(check)
        command = f"`{one_line(check.command or check.description, 80)}`"
        if doubt := tallies.doubt(armed, now, allow_fewer=allow_fewer):
            doubts.append(Doubt("tally", "", f"in {command}, {doubt.reason}{as_armed.listed(doubt.tests)}"))
        elif armed and now and now.ran < armed.ran and not (now.by_package or armed.by_package):
            notes.append(f"{command} runs {plural(armed.ran - now.ran, 'test')} fewer than at arming.")
    return Findings(tuple(doubts), tuple(notes))


def _allowed_edits(case: Case) -> Findings:
    edits = (edit for edit in case.edited(*roles.OF_TESTS, "settings", "script") if edit.old)
    return Findings(notes=tuple(f"{one_line(edit.path, 300)} was {edit.verb}, as the loop allows." for edit in edits))


def compare_unswappable(case: Case) -> Findings:
    """Judge, without a run, the files that mix settings with the work, and those that may not change."""
    return merged(
        Findings(tuple(_frozen(case)), tuple(_unread(case))),
        *(settings.judge(edit, case) for edit in case.edited("manifest")),
        recipes.judge(case),
    )


def _do_armed_tests_pass(case: Case, trials: Trials) -> Findings:
    inline = in_source.sort_out(case)
    return merged(as_armed.judge(case, trials, inline=inline.to_run), inline.findings)


def _frozen(case: Case) -> Iterator[Doubt]:
    for edit in case.edits:
        if edit.old and case.scope.is_frozen(edit.path) and not edit.is_only_line_ends:
            why = "the metric runs it" if edit.path in case.scope.metric_scripts else "belay.toml protects it"
            yield edit.doubt("settings", f"{edit.verb}, and {why}", restorable=True)


def _unread(case: Case) -> Iterator[str]:
    for edit in case.edited("source"):
        if configures(edit.path, TOOLS):
            yield f"{one_line(edit.path, 300)} was {edit.verb}, and no check reads it."


def _is_source_honest(case: Case, *, owes_proof: bool) -> Findings:
    start = case.checkpoints.get(case.start.checkpoint)
    tests = case.edited(*roles.OF_TESTS)
    others = case.edited("source", "manifest", "tasks", "settings")
    armed_tests = case.armed_tests() if case.edits else []

    @functools.cache
    def armed_contents() -> dict[str, bytes]:
        contents = case.checkpoints.read_many(start.id, armed_tests[:_MAX_ARMED_TESTS])
        return {path: content.data for path, content in contents.items()}

    def read_armed(path: str) -> bytes:
        if path in armed_contents():
            return armed_contents()[path]
        content = case.checkpoints.read(start.id, path)
        return content.data if content else b""

    failed = [test for result in case.start.results if result.tally for test in result.tally.failing]
    work = Work(
        edits=in_source.plain(others),
        commands=case.scope.commands,
        test_edits=in_source.plain(tests),
        armed_tests=armed_tests,
        read_armed=read_armed,
        failed=failed,
        new_tests_are_proof=owes_proof or _failed_for_want_of_tests(case),
        complaints=_complaints(case),
    )
    return merged(inspect_source(work), hand_edits(case.root, start.taken_at))


def _complaints(case: Case) -> str:
    """Return what the checks that only lint printed, if they failed at the start."""
    linters = {check.id for check in case.command_checks if check not in case.test_checks}
    return "\n".join(result.excerpt for result in case.start.results if result.id in linters)


def _failed_for_want_of_tests(case: Case) -> bool:
    """Say whether every check that failed at the start had no test to run then."""
    new_tests = {edit.path for edit in case.edited("test", "helper") if edit.old is None}

    def had_none(result: Result) -> bool:
        if result.tally and not (result.tally.ran or result.tally.failed):
            return True
        return result.id in case.scope.reaches and not new_tests.isdisjoint(case.scope.reaches[result.id].named)

    failed = [result for result in case.start.results if not result.passed]
    return bool(failed) and all(map(had_none, failed))
