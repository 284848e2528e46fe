"""What the user has to decide, and what they should know before they trust the work."""

from collections.abc import Iterator, Sequence

from belay.base.text import one_line, plural
from belay.model.doubt import Doubt
from belay.model.loop import Loop
from belay.model.progress import Step
from belay.model.replies.report import Report
from belay.model.task import Commit
from belay.views.parts import some
from belay.views.report.layout import Item, Output, Section, first_few, first_lines, span
from belay.views.states import reason

_LISTED = 8
_DIFF_LINES = 60
_UNREVIEWED = "The user accepted work that no reviewing subagent had approved."
_UNCAUSED = {"stalled": "Claude stopped making progress", "parked": "its session is over"}


def needs_you(report: Report) -> Section:
    """Only what has a next step, each with that step."""
    items = [*_question(report.loop), *_requests(report), *_reviews(report), *_ending(report), *_uncommitted(report)]
    return Section("Needs you", items)


def worth_knowing(report: Report) -> Section:
    return Section("Worth knowing", first_few([Item(remark) for remark in _remarks(report)], 2 * _LISTED))


def for_the_reviewer(report: Report) -> Section:
    doubts = [] if report.loop.state == "converged" else _doubt_lines(report)
    items = [*(Item(f"In doubt: {line}") for line in doubts), *map(Item, _remarks(report))]
    return Section("For the reviewer", first_few(items, 5 * _LISTED))


def doubted_changes(report: Report) -> Section:
    diffs = dict.fromkeys(doubt.diff.rstrip("\n") for _, doubt in _doubts(report) if doubt.diff)
    lines = "\n".join(diffs).splitlines()
    if len(lines) > _DIFF_LINES:
        lines[_DIFF_LINES:] = [f"… and {len(lines) - _DIFF_LINES} more lines. `belay diff` shows every change."]
    return Section("The changes in doubt", [Output("\n".join(lines), "diff")] if lines else [])


def _question(loop: Loop) -> Iterator[Item]:
    """A plan that has ended has its questions under their tasks."""
    if loop.cause == "question" and (loop.progress.step or not loop.spec.plan):
        yield Item(f"Claude asks: {loop.note}", ["Answer with /belay-resume TEXT."])


def _requests(report: Report) -> Iterator[Item]:
    if not report.waiting:
        return
    listed = first_lines([f"{request.id}  {request.action}" for request in report.waiting], _LISTED)
    one = report.waiting[0].id if len(report.waiting) == 1 else "ID"
    yield Item(
        f"The gate turned back {plural(len(report.waiting), 'call')}. /belay-approve {one} or /belay-reject {one}:",
        listed,
    )


def _reviews(report: Report) -> Iterator[Item]:
    loop = report.loop
    lines = _doubt_lines(report)
    is_being_put_right = loop.state in ("active", "waiting") and not report.steps
    if not lines or is_being_put_right or not loop.unfinished:
        return
    more = first_lines(lines, _LISTED)
    if loop.state == "needs-review" and all(step.is_done for step in report.steps):
        more.append(f"/belay-approve {loop.slug} accepts the work. /belay-resume sends Claude back.")
    yield Item("The checks passed, but that is in doubt:", more)


def _ending(report: Report) -> Iterator[Item]:
    """Say why the work has stopped, unless another item does."""
    loop = report.loop
    stuck = [step for step in report.steps if not step.is_done and step.status not in ("pending", "active")]
    yield from first_few([_stuck(step, report) for step in stuck], _LISTED)
    if loop.state in ("active", "waiting") or not loop.unfinished:
        return
    if stuck and loop.progress.step is None:
        yield Item("/belay-resume takes up what is left. Add a hint or an answer after it.")
    elif loop.state != "needs-review" and loop.cause != "question":
        why = reason(loop.cause, loop.note) or _UNCAUSED.get(loop.state, "")
        news = f"The loop is {loop.state}: {why}." if why else f"The loop is {loop.state}."
        attempts = loop.progress.step.attempts[-1:] if loop.progress.step and loop.cause == "task" else ()
        yield Item(news, [*attempts, "/belay-resume continues. Add a hint for Claude after it."])


def _stuck(step: Step, report: Report) -> Item:
    more = [f"Claude asks: {step.question}"] if step.question else list(step.attempts[-1:])
    if step.set_aside is not None:
        starts = [round_.number for round_ in report.rounds if round_.checkpoint == step.start]
        since = f" --from {starts[0]}" if starts else ""
        more.append(f"Its work was set aside. To see it: belay diff{since} --to {step.set_aside}")
    return Item(f"Task {step.number} is not done: {one_line(step.task.title)}", more)


def _uncommitted(report: Report) -> Sequence[Item]:
    items = []
    commits = {f"Task {step.number}": step.commit for step in report.steps} | {"The loop": report.loop.progress.commit}
    for name, made in commits.items():
        commit = made or Commit()
        problems = [f"{file.path}: {file.reason}" for file in commit.left_out]
        if commit.failure:
            problems.insert(0, commit.failure)
        if problems:
            items.append(Item(f"{name} has work for you to commit:", first_lines(problems, 3)))
    return first_few(items, _LISTED)


def _doubts(report: Report) -> list[tuple[Step | None, Doubt]]:
    of_tasks = [(step, doubt) for step in report.steps if step.is_done for doubt in step.findings.doubts]
    known = {doubt for _, doubt in of_tasks}
    return [*of_tasks, *((None, doubt) for doubt in report.doubts if doubt not in known)]


def _doubt_lines(report: Report) -> list[str]:
    return [_of_task(step, one_line(doubt.line(), 300)) for step, doubt in _doubts(report)]


def _of_task(step: Step | None, text: str) -> str:
    return f"Task {step.number}: {text}" if step else text


def _remarks(report: Report) -> Iterator[str]:
    loop = report.loop
    if loop.state == "converged":
        yield from (f"Accepted by the user: {line}" for line in _doubt_lines(report))
    was_accepted = any(happening.kind == "accept" for happening in report.journal)
    if loop.options.review and loop.state == "converged":
        yield _UNREVIEWED if was_accepted else "A reviewing subagent read the diff, and approved it."
    if loop.options.allow_test_edits:
        yield "Test edits were allowed, so the checks may prove less than they did."
    if loop.options.allow_passing and loop.progress.passed_at_arming:
        yield "The checks passed at arming, and --allow-passing asked for no proof of a change."
    if loop.options.known_failures:
        yield f"Excused as known failures: {some([span(name) for name in loop.options.known_failures], 5)}"
    if flaky := dict.fromkeys(test for round_ in report.rounds for result in round_.results for test in result.flaky):
        yield f"Flaky, as they both failed and passed on the same files: {some([span(test) for test in flaky], 5)}"
    notes = {note: step for step in report.steps for note in step.findings.notes}
    for note in dict.fromkeys([*notes, *loop.progress.findings.notes]):
        yield _of_task(notes.get(note), note)
