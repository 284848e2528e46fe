"""Read the end of a session's transcript. A file that is missing or has another shape answers "nothing known"."""

import mmap
from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from belay.base import jsonish
from belay.base.jsonish import Json, items, number, string, table

# Claude Code writes its rows in batches, about a tenth of a second late. This allows for a busy machine.
LAG_S = 3.0
_WINDOW = 16 << 20

Turn = Literal["running", "ended", "interrupted", "unknown"]


class Queued(NamedTuple):
    """A prompt or a notification that waits for the turn to end."""

    at: float
    text: str


class UsageLimit(NamedTuple):
    resets_at: float
    is_weekly: bool


def queued(path: str) -> list[Queued]:
    """Return what is in the session's queue, oldest first."""
    queue: list[Queued] = []
    for row in reversed(list(_rows(path, b'"queue-operation"'))):
        content = string(row.get("content"))
        match row.get("operation"):
            case "enqueue":
                queue.append(Queued(_time(row), content))
            case "remove" if content:
                queue = [item for item in queue if item.text != content]
            case "dequeue" | "remove":
                queue = queue[1:]
            case "popAll":
                queue = []
    return queue


def last_turn(path: str) -> Turn:
    """Tell how the session's latest turn stands. A command that called no model is not a turn."""
    has_ended = False
    for row in _rows(path, b'"type"'):
        if _is_escape(row):
            return "interrupted"
        if _ends_turn(row):
            has_ended = True
        if row.get("type") == "assistant" or _is_prompt(row):
            return "ended" if has_ended else "running"
    return "unknown"


def has_replied(path: str, *, since: float) -> bool:
    latest = next((row for row in _rows(path, b'"assistant"') if row.get("type") == "assistant"), {})
    return _time(latest) > since


def failed_reply(path: str) -> Json:
    """Return the API error that ended the latest turn, or nothing if there is none yet."""
    latest = next((row for row in _rows(path, b'"type"') if row.get("type") == "assistant" or _is_prompt(row)), {})
    return latest if latest.get("isApiErrorMessage") else {}


def usage_limit(reply: Json) -> UsageLimit | None:
    """Return the subscription limit that a failed *reply* ran into, if that is why it failed."""
    limits = table(reply.get("quotaLimits"))
    resets_at = number(limits.get("resetsAt"))
    if limits.get("status") != "rejected" or resets_at is None:
        return None
    return UsageLimit(resets_at, is_weekly=string(limits.get("rateLimitType")).startswith("seven_day"))


def parent(path: str, session_id: str) -> str | None:
    """Return the session whose conversation this one carries on. Copied rows still name it."""
    for row in _rows(path, b'"uuid"'):
        forked_from = table(row.get("forkedFrom")).get("sessionId")
        for named in (forked_from, row.get("requestSessionId"), row.get("session_id")):
            if string(named) and named != session_id:
                return string(named)
    return None


def has_messages(path: str) -> bool:
    return any(row.get("type") in ("user", "assistant") for row in _rows(path, b'"uuid"'))


def continued_in(path: str) -> str | None:
    """Return the background session to which this one handed its conversation."""
    row = next(_rows(path, b'"continuedInSessionId"'), {})
    return string(row.get("continuedInSessionId")) or None


def is_answered(path: str, tool: str, tool_input: Json) -> bool:
    """True if the latest such call has its result, so that no dialog can still be up for it."""
    answered = set()
    for row in _rows(path, b'"tool_use'):
        for block in map(table, items(table(row.get("message")).get("content"))):
            if block.get("type") == "tool_result":
                answered.add(string(block.get("tool_use_id")))
            elif (block.get("name"), block.get("input")) == (tool, tool_input):
                return string(block.get("id")) in answered
    return False


def text(row: Json) -> str:
    content = table(row.get("message")).get("content")
    return string(content) or "".join(string(table(block).get("text")) for block in items(content))


def _rows(path: str, needle: bytes) -> Iterator[Json]:
    """Yield the rows that contain *needle*, newest first. No other row is parsed, and old ones are not read."""
    try:
        with open(path, "rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        return
    with data:
        end = len(data)
        oldest = max(end - _WINDOW, 0)
        while (found := data.rfind(needle, oldest, end)) >= 0:
            end = max(data.rfind(b"\n", oldest, found), oldest)
            line_end = data.find(b"\n", found)
            yield table(jsonish.parse(data[end : line_end if line_end >= 0 else len(data)]))


def _ends_turn(row: Json) -> bool:
    """A turn's duration is not written while background agents run, so the other signs count too."""
    match row.get("subtype"):
        case "turn_duration":
            return True
        case "stop_hook_summary":
            return not (row.get("hookAdditionalContext") or row.get("hookErrors"))
        case "informational":
            return string(row.get("content")).startswith("A hook blocked the turn from ending")
        case _:
            return bool(row.get("isApiErrorMessage"))


def _is_escape(row: Json) -> bool:
    if row.get("type") == "system":
        return string(row.get("content")).startswith("Automatic continue cancelled")
    return row.get("type") == "user" and text(row).startswith("[Request interrupted by user")


def _is_prompt(row: Json) -> bool:
    """True for a row that the model has to answer, which a tool's result is too."""
    if row.get("type") != "user" or row.get("isMeta") or row.get("isCompactSummary"):
        return False
    return not text(row).startswith(("<command-", "<local-command-", "<bash-", "/"))


def _time(row: Json) -> float:
    try:
        return datetime.fromisoformat(string(row.get("timestamp"))).timestamp()
    except ValueError:
        return 0
