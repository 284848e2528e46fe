"""What happened along the way: waits, pauses, files that were put back, and calls that the gate stopped."""

from collections.abc import Iterator
from typing import NamedTuple

from belay.base.text import duration, one_line
from belay.model.records import Happening
from belay.model.replies.report import Report
from belay.views.parts import clock, some
from belay.views.report.layout import Block, Item, Section
from belay.views.states import reason

_LISTED = 20
_BRIEF_WAIT_S = 5
_IDLE = {"waiting": "Waited", "paused": "Paused", "parked": "Had no session"}
_GATE = {"ask": "The gate asked about", "deny": "The gate turned back", "approved": "Ran with your approval"}
_OPENINGS = {
    "set-aside": "Set aside",
    "put-back": "Put the files back to",
    "turned-back": "Turned back:",
    "moved": "Moved",
    "picked-up": "Woke Claude, whose turn had ended before the loop did",
}


class _Line(NamedTuple):
    at: float
    text: str
    more: tuple[str, ...] = ()
    is_vital: bool = False  # it names the way back to some files, so it is the last to be left out


def timeline(report: Report) -> Section:
    gate = [_Line(row.at, f"{_GATE.get(row.answer, row.answer)}: {one_line(row.excerpt, 160)}") for row in report.gate]
    facts = [_fact(happening) for happening in report.journal if _is_a_fact(happening)]
    lines = sorted([*_idle_spells(report), *facts, *gate], key=lambda line: (line.is_vital, line.at))
    blocks: list[Block] = [Item(f"{clock(line.at)}  {line.text}", line.more) for line in sorted(lines[-_LISTED:])]
    if len(lines) > _LISTED:
        blocks.append(Item(f"… and {len(lines) - _LISTED} earlier. `belay log` has the decisions."))
    return Section("Along the way", blocks)


def _idle_spells(report: Report) -> Iterator[_Line]:
    """Yield each spell without work, with its length. Waits for the same thing that follow closely are one."""
    changes = [happening for happening in report.journal if happening.state]
    ends = [*(happening.at for happening in changes[1:]), report.loop.totals.since + report.elapsed_s]
    spells: list[tuple[Happening, float]] = []
    next_kinds = [*(happening.kind for happening in changes[1:]), None]
    for start, end, next_kind in zip(changes, ends, next_kinds, strict=False):
        if start.state not in _IDLE or next_kind == "move-on":  # a plan does not wait for an answer
            continue
        if spells and _continues(*spells[-1], start):
            start, _ = spells.pop()
        spells.append((start, end))
    for start, end in spells:
        if start.state != "waiting" or start.cause != "background" or end - start.at >= _BRIEF_WAIT_S:
            spell = f"{_IDLE[start.state or '']} {duration(max(end - start.at, 0))}"
            why = reason(start.cause, start.note)
            yield _Line(start.at, f"{spell}: {why}" if why else spell)


def _continues(earlier: Happening, ended_at: float, later: Happening) -> bool:
    is_alike = (earlier.state, earlier.cause) == ("waiting", later.cause) and later.state == "waiting"
    return is_alike and later.at - ended_at < 60


def _is_a_fact(happening: Happening) -> bool:
    """A change of state is told as a spell, and putting back no file is nothing to tell."""
    return happening.state is None and (happening.kind != "put-back" or bool(happening.paths))


def _fact(happening: Happening) -> _Line:
    """A kind that has no opening of its own is told by its note alone."""
    more = []
    if happening.paths:
        more.append(f"Files: {some(happening.paths, 6)}")
    if happening.way_back:
        more.append(f"To undo that: {happening.way_back}")
    opening = _OPENINGS.get(happening.kind, "")
    if happening.kind == "amend":
        opening = "You amended the loop:" if happening.role == "user" else "Claude amended the loop:"
    text = f"{opening} {happening.note}".strip() or happening.kind
    return _Line(happening.at, text, tuple(more), is_vital=bool(happening.way_back))
