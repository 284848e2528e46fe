"""The pieces that a report is made of, and how they look in a terminal and in Markdown.

Any text in a piece may be a user's or the agent's. It is prose in which only `code spans` have a meaning.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from belay.base.text import clean, one_line
from belay.views.parts import columns

_MAX_LINE = 600
_SPAN = r"(?<!`)(?P<ticks>`+)(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
_MENTION = r"(?P<mention>(?<![^\W_])[@#][\w/-]+|\b(?:https?://|www\.)\S+)"  # would notify or link
_MARKUP = r"(?P<markup>[\\`*\[\]<>&~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=](?!\d)|(?<=\d)[.)](?= ))"


class Code(str):
    """A command or a path: bare in a terminal, and a code span in Markdown."""


class Item(NamedTuple):
    """One fact, with the lines that say more of it."""

    text: str
    more: Sequence[str] = ()


class Table(NamedTuple):
    headings: Sequence[str]  # for Markdown, whose tables cannot do without
    rows: Sequence[Sequence[str]]


class Output(NamedTuple):
    """Lines that are quoted exactly."""

    text: str
    language: str = "text"
    log: str | None = None  # the file on this machine that has the rest


class Command(NamedTuple):
    """A shell line that can be pasted."""

    text: str


Block = Item | Table | Output | Command


class Section(NamedTuple):
    """A section with no blocks is left out."""

    title: str
    blocks: Sequence[Block]


def span(text: str, limit: int = 200) -> str:
    """Return *text* as a code span that it cannot close."""
    line = one_line(text, limit)
    ticks = _more_ticks_than(line, least=1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def first_few(items: Sequence[Item], limit: int) -> list[Item]:
    """Return at most *limit* items, and one that counts the rest."""
    rest = [Item(f"… and {len(items) - limit} more")] if len(items) > limit else []
    return [*items[:limit], *rest]


def first_lines(lines: Sequence[str], limit: int) -> list[str]:
    return [item.text for item in first_few([Item(line) for line in lines], limit)]


def as_text(section: Section) -> list[str]:
    if not section.blocks:
        return []
    return ["", one_line(section.title), *(line for block in section.blocks for line in _text_lines(block))]


def _text_lines(block: Block) -> list[str]:
    match block:
        case Item(text, more):
            return [f"  {_on_one_line(text)}", *(f"    {_on_one_line(line)}" for line in more)]
        case Table(_, rows):
            return columns([[one_line(cell, _MAX_LINE) for cell in row] for row in rows])
        case Output(text, _, log):
            quoted = [f"    | {line}".rstrip() for line in clean(text).splitlines()]
            return [*quoted, f"    Full output: {one_line(log, _MAX_LINE)}"] if log else quoted
        case Command(text):
            return [f"    $ {clean(text)}"]


def _on_one_line(text: str) -> str:
    """Two spaces stay, because they set a time or an id apart."""
    return "  ".join(one_line(part, _MAX_LINE) for part in text.split("  ", 1))


class Markdown(NamedTuple):
    """Writes sections for other people to read. *share* takes out of a text whatever they should not see."""

    share: Callable[[str], str]

    def section(self, section: Section) -> list[str]:
        if not section.blocks:
            return []
        lines = ["", f"### {self.prose(section.title)}"]
        previous = None
        for block in section.blocks:
            continues_a_list = isinstance(block, Item) and isinstance(previous, Item)
            lines += self._lines(block) if continues_a_list else ["", *self._lines(block)]
            previous = block
        return lines

    def prose(self, text: str) -> str:
        line = one_line(self.share(text), _MAX_LINE)
        if isinstance(text, Code):
            return span(line, _MAX_LINE) if line else ""
        return re.sub(f"{_SPAN}|{_MENTION}|{_MARKUP}", _defused, line)

    def _lines(self, block: Block) -> list[str]:
        match block:
            case Item(text, more):
                return [f"- {self.prose(text)}", *(f"  - {self.prose(line)}" for line in more)]
            case Table(headings, rows):
                return [self._row(headings), "|" + " --- |" * len(headings), *map(self._row, rows)]
            case Output(text, language):
                return self._fenced(text, language)
            case Command(text):
                return self._fenced(text, "sh")

    def _row(self, cells: Iterable[str]) -> str:
        return "| " + " | ".join(self.prose(cell).replace("|", r"\|") for cell in cells) + " |"

    def _fenced(self, text: str, language: str) -> list[str]:
        shared = self.share(clean(text)).rstrip("\n")
        fence = _more_ticks_than(shared, least=3)
        return [fence + language, shared, fence]


def _defused(found: re.Match[str]) -> str:
    if found["code"]:
        return found[0]
    if found[0] == "`":
        return "&#96;"  # even after a backslash, one would end a code span
    if not found["mention"]:
        return f"\\{found[0]}"
    # Two code spans that touch would run into one another.
    before = " " if found.string[: found.start()].endswith("`") else ""
    after = " " if found.string[found.end() :].startswith(("`", "@", "#")) else ""
    return before + span(found[0], _MAX_LINE) + after


def _more_ticks_than(text: str, *, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
