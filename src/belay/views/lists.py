"""Lists of loops, proposals and decisions."""

from collections.abc import Sequence
from pathlib import PurePath

from belay.base.text import one_line, plural
from belay.model.records import Decision
from belay.model.replies.lists import Dismissed, LoopRow, Loops, Proposals
from belay.views.briefing import next_call
from belay.views.parts import clock, columns, headway

_HEADINGS = ("Loop", "State", "Progress", "Checks", "Holds", "Waiting", "Project")


def _cells(row: LoopRow) -> tuple[str, ...]:
    loop = row.loop
    if row.goal:
        checks, holds = "keyoku", str(loop.counts.holds)
    else:
        passing = sum(result.passed for result in row.last_round.results) if row.last_round else 0
        checks, holds = f"{passing}/{len(loop.checks)}", f"{loop.counts.holds}/{loop.bounds.max_holds}"
    waiting = str(row.requests_waiting or "")
    project = one_line(PurePath(loop.cwd).name, 16)
    return one_line(loop.slug, 64), _state(row), headway(loop), checks, holds, waiting, project


def loop_table(rows: Sequence[LoopRow]) -> list[tuple[str, ...]]:
    """Return the headings and a line for each loop, without the columns that are empty throughout."""
    by_column = zip(_HEADINGS, *map(_cells, rows), strict=True)
    return list(zip(*(column for column in by_column if any(column[1:])), strict=True))


def loops(reply: Loops) -> str:
    if not reply.total:
        return "belay: there are no loops yet. /belay-loop arms one."
    table = columns(loop_table(reply.rows), indent="")
    return "\n".join([f"belay: {plural(reply.total, 'loop')}", *table, *_more(reply.next_offset)])


def proposals(reply: Proposals | Dismissed) -> str:
    if isinstance(reply, Dismissed):
        return f"belay: proposal {reply.id} is dismissed until its signal changes."
    if not reply.total:
        return "belay: there are no proposals."
    lines = [f"belay: {plural(reply.total, 'proposal')}. Ask Claude to take one up, or use --dismiss ID."]
    for proposal in reply.page:
        is_open = proposal.mark.status == "open"
        status = "" if is_open else f" ({proposal.mark.status})"
        lines += [f"  {proposal.id}  {proposal.kind}{status}", f"    {proposal.suggestion.summary}"]
        if is_open and (call := next_call(proposal)):
            lines.append(f"    {one_line(call, 400)}")
    return "\n".join(lines + _more(reply.next_offset))


def decisions(reply: Sequence[Decision]) -> str:
    lines = []
    for decision in reply:
        session = one_line(decision.session_id or "-", 200)[:8]
        lines.append(f"{clock(decision.at)}  {session}  {decision.policy} {decision.answer}: {decision.reason}")
        if decision.excerpt:
            lines.append(f"    | {one_line(decision.excerpt, 72)}")
    return "\n".join(lines) or "belay: no decision matches."


def _state(row: LoopRow) -> str:
    if row.goal is None or row.loop.state == "paused":
        return row.loop.state
    return "unfocused" if row.goal.status == "active" and not row.focused else one_line(row.goal.status, 20)


def _more(next_offset: int | None) -> list[str]:
    return [] if next_offset is None else [f"For more, add --offset {next_offset}."]
