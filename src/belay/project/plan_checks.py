"""Find the checks in the text of a plan's task."""

import re
import textwrap
from itertools import takewhile
from typing import NamedTuple

_BULLET = r"(?:(?:[-*+]|\d+[.)])\s+)?(?:\[[ xX]?\]\s+)?"
_LABEL = r"[*_]{0,2}checks?[*_]{0,2} ?[:\uff1a](?:[*_]{1,2}(?=\s|`|$))?\s*"
_CODE = r"(?<!`)(?P<ticks>`+)(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
CHECK_LINE = re.compile(rf"\s*{_BULLET}{_LABEL}(?P<rest>.*)", re.IGNORECASE)
# After punctuation only: "Add a health check: `/healthz`" names no check.
_CHECK_AT_THE_END = re.compile(rf"(?:\(|(?<=\.) |[,;|\u2013—-] ){_LABEL}(?P<rest>`.*)", re.IGNORECASE)
_BETWEEN_COMMANDS = re.compile(r"\W|\b(?:and|then|must|should|pass|passes|succeeds|exits 0)\b")
_PROSE = re.compile(
    r"(?i:the|that|an?|all|it|no|we|there|whether|tests|make sure|ensure|verify|confirm|manually|run|see|should)\s+\w"
)
_FENCE = ("```", "~~~")
_MAX_LINE = 20_000


class Line(NamedTuple):
    number: int
    text: str
    is_quoted: bool = False  # in a code block, a comment or a block quote

    @property
    def indent(self) -> int:
        text = self.text.expandtabs(4)
        return len(text) - len(text.lstrip())


class Unclear(Exception):
    """Says what is wrong at a line of a plan, and how to put it right. Line 0 is the whole file."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


def split_title(line: Line) -> tuple[str, list[Line]]:
    """Return a line's text without the check that may end it, and that check's commands."""
    found = _CHECK_AT_THE_END.search(line.text)
    if not found:
        return line.text, []
    return line.text[: found.start()].rstrip(), _commands(Line(line.number, found["rest"]))


def split_checks(body: list[Line]) -> tuple[str, list[Line]]:
    """Return the text under a task without its checks, and their commands."""
    detail = []
    commands = []
    position = 0
    while position < len(body):
        line = body[position]
        position += 1
        found = CHECK_LINE.match(line.text)
        if line.is_quoted:
            detail.append(line.text)
        elif not found:
            text, at_the_end = split_title(line)
            detail.append(text)
            commands += at_the_end
        elif found["rest"]:
            commands += _commands(Line(line.number, found["rest"]))
        else:
            used, below = _commands_below(line, body[position:])
            position += used
            commands += below
    return textwrap.dedent("\n".join(detail).expandtabs(4)).strip("\n"), commands


def _commands_below(label: Line, rest: list[Line]) -> tuple[int, list[Line]]:
    """Read the code block or the list after a bare `check:`. Return how many lines it takes, and the commands."""
    blank = len(list(takewhile(lambda line: not line.text, rest)))
    rest = rest[blank:]
    if rest and rest[0].text.lstrip().startswith(_FENCE):
        fence = rest[0].text.lstrip()[:3]
        code = list(takewhile(lambda line: not line.text.lstrip().startswith(fence), rest[1:]))
        return blank + len(code) + 2, [_script(label, code)]
    listed = list(takewhile(lambda line: _is_listed_under(label, line), rest))
    if not listed:
        raise Unclear(label.number, "this check has no command. Write it after the colon, in backticks")
    entries = [Line(line.number, re.sub(rf"^\s*{_BULLET}", "", line.text)) for line in listed]
    return blank + len(listed), [command for entry in entries for command in _commands(entry)]


def _is_listed_under(label: Line, line: Line) -> bool:
    label_is_an_item = re.match(r"\s*[-*+]\s", label.text) is not None
    starts_an_entry = re.match(r"\s*(?:[-*+]\s|\d+[.)]\s|`)", line.text) is not None
    return starts_an_entry and line.indent >= label.indent + label_is_an_item


def _script(label: Line, code: list[Line]) -> Line:
    """A code block is one check, which fails at the first command that does."""
    text = textwrap.dedent("\n".join(line.text for line in code)).strip()
    if not text:
        raise Unclear(label.number, "this check's code block is empty. Write a command in it")
    return Line(label.number, f"set -e\n{text}" if "\n" in text else text.removeprefix("$ "))


def _commands(line: Line) -> list[Line]:
    """Read what follows `check:`: one bare command, or commands in backticks."""
    if len(line.text) > _MAX_LINE:
        raise Unclear(line.number, "this check is too long. Put it in a script")
    if "`" not in line.text:
        if re.search(r"[\u2018\u2019“”\u2013—]|\\$", line.text):
            raise Unclear(line.number, "this command has curly quotes or dashes, or runs on. Put it in backticks")
        if _PROSE.match(line.text):
            raise Unclear(line.number, "this check reads as a sentence. Write a command in backticks, or reword it")
        return [line._replace(text=line.text.removeprefix("$ "))]
    commands = [found["code"].strip().removeprefix("$ ") for found in re.finditer(_CODE, line.text)]
    around = re.sub(_CODE, " ", line.text)
    if not commands or re.search(r"[`|!]", around) or _BETWEEN_COMMANDS.sub("", around):
        raise Unclear(
            line.number,
            "it is not clear what this check runs. Write only the command after the colon, in one pair of backticks",
        )
    return [line._replace(text=command) for command in commands]
