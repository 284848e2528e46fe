"""What was done: the tasks, Claude's own account, and the files and commits."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from belay.base.text import cap_bytes, one_line, plural
from belay.model.progress import Step
from belay.model.replies.report import ChangedFile, Report, Work
from belay.views.parts import FAIL, PASS
from belay.views.report.layout import Block, Code, Command, Item, Output, Section, Table, first_few, span

_TASKS = 30
_COMMITS = 10
_FILES = 15
_LOSSES = 8
_CLOSING_BYTES = 1200
_MARKS = {"converged": PASS, "needs-review": "?", "active": "▸", "pending": "·"}
_TASK_HEADINGS = ("", "No.", "Task", "Outcome")


def tasks(report: Report) -> Section:
    """In a long plan, a run of tasks that went well or have not begun takes one line."""
    rows: list[tuple[str, ...]] = []
    for status, group in groupby(report.steps, key=lambda step: step.status):
        run = list(group)
        if len(report.steps) > _TASKS and len(run) > 2 and status in ("converged", "pending"):
            rows.append((_MARKS[status], f"{run[0].number}-{run[-1].number}", plural(len(run), "task"), status))
        else:
            rows += [_task_row(step, width=40) for step in run]
    return Section("Tasks", [Table(_TASK_HEADINGS, rows)] if rows else [])


def every_task(report: Report) -> Section:
    rows = [_task_row(step, width=100) for step in report.steps]
    return Section("Tasks", [Table(_TASK_HEADINGS, rows)] if rows else [])


def _task_row(step: Step, *, width: int) -> tuple[str, ...]:
    facts: list[str] = [] if step.status == "converged" else [step.status]
    if step.question:
        facts = ["has a question"]
    if step.holds:
        facts.append(plural(step.holds, "hold"))
    if step.commit and step.commit.id:
        facts.append(step.commit.id[:7])
    return _MARKS.get(step.status, FAIL), str(step.number), one_line(step.task.title, width), ", ".join(facts)


def closing_words(report: Report) -> Section:
    words = cap_bytes(report.loop.progress.closing_words.strip(), _CLOSING_BYTES)
    return Section("Claude's closing words", [Output(words)] if words else [])


def summary(report: Report) -> Section:
    """The closing words of a plan are about its last task only, so they sum up nothing."""
    words = "" if report.steps else cap_bytes(report.loop.progress.closing_words.strip(), 4 * _CLOSING_BYTES)
    paragraphs = [Item(line.lstrip("-* ")) for line in words.splitlines() if line.strip()]
    return Section("Summary, in Claude's words", paragraphs)


def changes(report: Report) -> Section:
    work = report.work
    if work is None:
        return Section("Changes", [])
    if not (work.files or work.commits):
        return Section("Changes", [Item("No file has changed.")])
    shown = {step.commit.id for step in report.steps if step.commit}
    commits = [Item(f"{commit.id[:7]}  {commit.subject}") for commit in work.commits if commit.id not in shown]
    return Section("Changes", [Item(_totals(work)), *first_few(commits, _COMMITS), *_files(work.files)])


def _totals(work: Work) -> str:
    added = sum(file.added or 0 for file in work.files)
    removed = sum(file.removed or 0 for file in work.files)
    totals = f"{plural(len(work.files), 'file')}, +{added} -{removed}"
    if work.branch or work.commits:
        totals += f", {plural(len(work.commits), 'commit') if work.commits else 'not committed'}"
    if work.branch:
        totals += f", on {span(work.branch)}"
    if work.worktree:
        totals += f", in the worktree {span(work.worktree)}"
    return totals


def _files(files: Sequence[ChangedFile]) -> Iterator[Block]:
    """List the largest changes, in the order of their names."""
    largest = sorted(files, key=lambda file: -(file.added or 0) - (file.removed or 0))[:_FILES]
    rows = [(file.change, Code(one_line(file.path, 200)), _lines(file)) for file in files if file in largest]
    if rows:
        yield Table(("Change", "File", "Lines"), rows)
    if len(files) > _FILES:
        yield Item(f"… and {len(files) - _FILES} more")


def _lines(file: ChangedFile) -> str:
    counts = [f"{sign}{count}" for sign, count in (("+", file.added), ("-", file.removed)) if count]
    return " ".join(counts)


def losses(report: Report) -> Section:
    """The ignored and untracked files, for which git is no help."""
    found = report.work.losses if report.work else ()
    blocks: list[Block] = []
    for loss in found[:_LOSSES]:
        fact = f"{span(loss.path)} was {loss.change}"
        blocks += [Item(fact), Command(loss.way_back)] if loss.way_back else [Item(f"{fact}, and no copy was kept")]
        if loss.way_to_last:
            blocks += [Item("It had changed since arming. For its last version:"), Command(loss.way_to_last)]
    if len(found) > _LOSSES:
        blocks.append(Item(f"… and {len(found) - _LOSSES} more. `belay restore` takes a whole folder too."))
    return Section("Files that git cannot bring back", blocks)


def way_back(report: Report) -> Section:
    has_changed = report.work and report.work.files
    blocks = [Command(report.restore)] if report.restore and has_changed else []
    return Section("To put every file back as it was at arming", blocks)
