"""A loop's record: for the morning, and as the description of a pull request.

Each section is a function from the report to a `Section`. To add one, write it and name it in a list below.
"""

import os
import re

from belay.base.masking import mask
from belay.base.text import duration, one_line, plural
from belay.model.replies.report import Report
from belay.views.parts import about, tasks_done
from belay.views.report import measures, needs, timeline, work
from belay.views.report.layout import Markdown, as_text
from belay.views.states import wording

# Claude Code cuts a long message at the end, so these go from what matters most to what matters least.
_MORNING = (
    needs.needs_you,
    work.losses,
    work.tasks,
    measures.metric,
    work.closing_words,
    work.changes,
    measures.checks,
    measures.failure,
    needs.worth_knowing,
    needs.doubted_changes,
    timeline.timeline,
    work.way_back,
)
_PULL_REQUEST = (
    work.summary,
    work.every_task,
    measures.metric,
    work.changes,
    measures.checks,
    measures.failure,
    needs.for_the_reviewer,
    needs.doubted_changes,
)


def report(report: Report) -> str:
    lines = [about(report.loop, _outcome(report)), f"Objective: {one_line(report.loop.spec.objective, 400)}"]
    for section in _MORNING:
        lines += as_text(section(report))
    return "\n".join(lines)


def markdown(report: Report) -> str:
    """Return the description of a pull request, with secrets masked and without this machine's folders."""
    loop = report.loop

    def share(text: str) -> str:
        return mask(text).replace(f"{loop.cwd}/", "").replace(f"{os.path.expanduser('~')}/", "~/")

    writer = Markdown(share)
    lines = [f"## {writer.prose(loop.spec.objective)}", "", f"The belay loop {writer.prose(_outcome(report))}."]
    for section in _PULL_REQUEST:
        lines += writer.section(section(report))
    return "\n".join(lines)


def _outcome(report: Report) -> str:
    loop = report.loop
    used = [plural(loop.totals.holds, "hold"), duration(report.elapsed_s)]
    if loop.totals.spent:
        used.append(f"${loop.totals.spent:.2f}")
    outcome = wording(loop.state).outcome
    if loop.spec.plan:
        state = re.split("[,:]", outcome)[0]  # the count says the rest
        outcome = f"{state}, with {tasks_done(loop)}"
    return f"{outcome} ({', '.join(used)})"
