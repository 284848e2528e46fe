"""A request to arm a loop, and the flags that spell one in the terminal and after /belay-loop."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from belay.base.durations import parse_duration
from belay.base.errors import UsageError
from belay.base.text import one_line


class ArmRequest(NamedTuple):
    goal: str | None = None
    objective: str | None = None
    commands: Sequence[str] = ()
    criteria: Any = None
    constraints: Sequence[str] = ()
    timeout_s: float | None = None
    max_holds: int | None = None
    max_iterations: int | None = None
    max_time_s: float | None = None
    max_cost: float | None = None
    unattended: bool = False
    allow_test_edits: bool = False
    confirm_autonomous: bool = False
    scope: str = "session"
    session_id: str | None = None
    cwd: str | None = None
    proposal_id: str | None = None


class Flag(NamedTuple):
    name: str
    field: str
    value: str | None  # what --help calls its value; None for a switch
    help: str
    read: Callable[[str], object] = str
    repeats: bool = False


def _count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text) > 0):
        raise ValueError("give a whole number above 0")
    return int(text)


def _dollars(text: str) -> float:
    digits = text.removeprefix("$")
    if not (digits.replace(".", "", 1).isdecimal() and 0 < float(digits) < 1e9):
        raise ValueError("give an amount of dollars, such as 5 or 2.50")
    return float(digits)


def _timeout(text: str) -> float:
    if (seconds := parse_duration(text)) > 12 * 3600:
        raise ValueError("a check may take 12 hours at most")
    return seconds


def _texts(text: str) -> list[str]:
    texts = json.loads(text)
    if not (isinstance(texts, list) and all(isinstance(item, str) for item in texts)):
        raise ValueError("give a JSON array of strings")
    return texts


def _scope(text: str) -> str:
    if text not in ("session", "global"):
        raise ValueError("give session or global")
    return text


FLAGS = (
    Flag("--objective", "objective", "TEXT", "What the loop is for."),
    Flag("--check", "commands", "COMMAND", "A command that must exit 0.", lambda text: [text], repeats=True),
    Flag("--constraint", "constraints", "TEXT", "A rule for the agent to keep.", lambda text: [text], repeats=True),
    Flag("--timeout", "timeout_s", "10m", "How long each check may take.", _timeout),
    Flag("--max-holds", "max_holds", "N", "Let go after this many holds.", _count),
    Flag("--max-time", "max_time_s", "2h", "Let go after this long.", parse_duration),
    Flag("--max-cost", "max_cost", "DOLLARS", "Let go after spending this much.", _dollars),
    Flag("--unattended", "unattended", None, "Never wait for an answer: queue it instead."),
    Flag("--allow-test-edits", "allow_test_edits", None, "Let the agent change tests and their settings."),
    Flag("--criteria", "criteria", "JSON", "Checks as an array of criteria.", json.loads),
    Flag("--constraints", "constraints", "JSON", "Rules as an array of strings.", _texts),
    Flag("--goal", "goal", "LOOP", "Arm an earlier loop or a keyoku goal."),
    Flag("--max-iterations", "max_iterations", "N", "keyoku's iterations, or else the holds.", _count),
    Flag("--confirm-autonomous", "confirm_autonomous", None, "Make a keyoku goal autonomous."),
    Flag("--scope", "scope", "session|global", "Hold one session, or all under the folder.", _scope),
    Flag("--session-id", "session_id", "ID", "The session to hold."),
    Flag("--cwd", "cwd", "DIR", "Where the checks run."),
    Flag("--proposal-id", "proposal_id", "ID", "The proposal that this loop takes up."),
)


def from_flags(given: Mapping[str, Sequence[str]]) -> ArmRequest:
    """Build a request from the values of each flag that was given. A switch has one empty value."""
    fields: dict[str, Any] = {}
    for flag in FLAGS:
        for text in given.get(flag.name, ()):
            try:
                value = flag.read(text) if flag.value else True
            except (ValueError, RecursionError, UsageError) as error:
                raise UsageError(f"{flag.name} cannot be '{one_line(text, 60)}': {error}") from error
            earlier = fields.get(flag.field)
            fields[flag.field] = earlier + value if isinstance(earlier, list) and isinstance(value, list) else value
    return ArmRequest(**fields)
