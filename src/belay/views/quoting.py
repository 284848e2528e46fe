"""Fit failing checks into a message to the agent."""

from belay.base.text import cap_bytes, one_line
from belay.checks.excerpt import shorten
from belay.model.evidence import Evidence
from belay.model.result import Result
from belay.views import tests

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
    failed = [result for result in evidence.failing if result.outcome != "not-run"]
    left_out = [result for result in evidence.failing if result.outcome == "not-run"]
    shown, rest = failed[:_DETAILED], failed[_DETAILED:]
    more = lines(_listed(f"{len(rest)} more fail", rest), _listed("Not run this time, being slow", left_out))
    room -= size(more)
    blocks: dict[str, str] = {}
    for result in sorted(shown, key=lambda result: len(result.excerpt)):  # a short one leaves its share to the rest
        blocks[result.id] = _failure(result, evidence, room // (len(shown) - len(blocks)))
        room -= size(blocks[result.id])
    return lines(*(blocks[result.id] for result in shown), more)


def _listed(label: str, results: list[Result]) -> str:
    return short(f"{label}: {'; '.join(result.description for result in results)}", 200) if results else ""


def _failure(result: Result, evidence: Evidence, room: int) -> str:
    problem = f"cannot start: {result.detail}" if result.outcome == "cannot-start" else result.detail
    title = f"`{short(result.description, 100)}` {short(problem, 240)}."
    if result.id in evidence.regressed:
        title += " It passed last time: this is a regression."
    title = lines(title, *_about_tests(result, evidence))
    link = f"Full output: {one_line(result.log, 300)}" if result.log and result.excerpt else ""
    return lines(title, _quoted(result.excerpt, room - size(title, link)), link)


def _about_tests(result: Result, evidence: Evidence) -> list[str]:
    armed = next((each for each in evidence.baseline if each.id == result.id), None)
    notes = []
    if line := tests.progress_line(armed, result):
        notes.append(f"Tests: {line}.")
    if new := tests.new_failures(armed, result):
        notes.append(f"New since arming: {short(tests.names(new), 200)}")
    if result.tally and result.tally.excused:
        notes.append(f"Known to fail, and not yours to fix: {short(tests.names(result.tally.excused), 160)}")
    if result.flaky:
        notes.append(f"Flaky, and passed when run again: {short(tests.names(result.flaky), 160)}")
    if result.partial:
        notes.append("Only tests that failed before were run. If they pass in the whole suite, stop again as you are.")
    return notes


def _quoted(excerpt: str, room: int) -> str:
    limit = room
    while excerpt and limit >= _MIN_EXCERPT_BYTES:
        quoted = "\n".join(f"  | {line}" for line in shorten(excerpt, limit).split("\n"))
        if size(quoted) <= room:
            return quoted
        limit -= max(size(quoted) - room, 16)
    return ""
