"""Fit failing checks into a message to the agent."""

from belay.base.text import cap_bytes, one_line
from belay.checks.excerpt import shorten
from belay.model.evidence import Evidence
from belay.model.result import Result

MAX_BYTES = 2048
_DETAILED = 4  # more failures than this are only counted: each needs some room to be of use
_MIN_EXCERPT_BYTES = 80


def around_failures(head: str, evidence: Evidence, tail: str) -> str:
    """Return a message of at most MAX_BYTES, in which the failures get all the room that *head* and *tail* leave."""
    room = MAX_BYTES - size(head, tail)
    body = _unmet(evidence) if evidence.goal else _failures(evidence, room)
    return cap_bytes(lines(head, cap_bytes(body, max(room, 0)) if body else "", tail), MAX_BYTES)


def lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def short(text: str, limit_bytes: int) -> str:
    return cap_bytes(one_line(text, limit_bytes), limit_bytes)


def size(*texts: str) -> int:
    return sum(len(text.encode(errors="replace")) + 1 for text in texts)


def _unmet(evidence: Evidence) -> str:
    unmet = "; ".join(f"{one_line(result.id, 40)}: {one_line(result.description)}" for result in evidence.failing)
    return f"Goal '{one_line(evidence.goal.slug, 64)}', unmet: {unmet}" if evidence.goal and unmet else ""


def _failures(evidence: Evidence, room: int) -> str:
    shown, rest = evidence.failing[:_DETAILED], evidence.failing[_DETAILED:]
    more = short(f"{len(rest)} more fail: {'; '.join(result.description for result in rest)}", 200) if rest else ""
    room -= size(more)
    blocks: dict[str, str] = {}
    for result in sorted(shown, key=lambda result: len(result.excerpt)):  # a short one leaves its share to the rest
        blocks[result.id] = _failure(result, evidence, room // (len(shown) - len(blocks)))
        room -= size(blocks[result.id])
    return lines(*(blocks[result.id] for result in shown), more)


def _failure(result: Result, evidence: Evidence, room: int) -> str:
    problem = f"cannot start: {result.detail}" if result.outcome == "cannot-start" else result.detail
    title = f"`{short(result.description, 100)}` {short(problem, 240)}."
    if result.id in evidence.regressed:
        title += " It passed last time: this is a regression."
    link = f"Full output: {one_line(result.log, 300)}" if result.log and result.excerpt else ""
    return lines(title, _quoted(result.excerpt, room - size(title, link)), link)


def _quoted(excerpt: str, room: int) -> str:
    limit = room
    while excerpt and limit >= _MIN_EXCERPT_BYTES:
        quoted = "\n".join(f"  | {line}" for line in shorten(excerpt, limit).split("\n"))
        if size(quoted) <= room:
            return quoted
        limit -= max(size(quoted) - room, 16)
    return ""
