"""Read a plan: a Markdown file whose top-level list items are tasks. What could mean two things is refused."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from belay.base.errors import BelayError
from belay.base.text import clean, one_line
from belay.checks import schema
from belay.model.check import COMMAND_TIMEOUT_S, Check
from belay.model.task import Task
from belay.project.plan_checks import CHECK_LINE, Line, Unclear, split_checks, split_title

MAX_TASKS = 500
MAX_BYTES = 1 << 20
MAX_LINES = 20_000

_MARKER = r"(?:[-*+]|\d{1,9}[.)])"
_BOX = re.compile(r"\[(?P<mark>\s*|\s*[^\]\w]\ufe0f?\s*|\s*[xX]\s*)\](?![(\[])|(?P<symbol>[☐⬜☑☒✅✔✓])\ufe0f?")
_OPEN_MARKS = ("", "☐", "⬜")
_TICKS = ("x", "X", "☑", "☒", "✅", "✔", "✓")
# To a person these start an item. To Markdown they are ordinary text.
_ALMOST_AN_ITEM = re.compile(rf"{_MARKER}?\[[ xX]?\](?![(\[:])|[•◦▪●\u2013—☐]\s|-[^\W\d]|\d+[.)][^\W\d]|{_MARKER}\s+\S")
_FRONT_MATTER = re.compile(r"\A---\n\w[\w-]*:.*?\n---\n", re.DOTALL)


class _Item(NamedTuple):
    """A top-level list item: its first line without the marker and the box, and the lines under it."""

    head: Line
    box: str | None  # what is in the box
    body: list[Line]
    section: str
    indent: int

    @property
    def is_done(self) -> bool:
        return self.box in _TICKS or re.fullmatch(r"~~[^~]+~~", self.head.text) is not None


def read(path: Path, *, timeout_s: float = COMMAND_TIMEOUT_S) -> tuple[Task, ...]:
    """Return the tasks that are not ticked, in order. Tasks that name the same command share one check."""
    try:
        return _tasks(list(_items(_text(path))), timeout_s)
    except Unclear as unclear:
        place = f"{path}, line {unclear.line}" if unclear.line else path
        raise BelayError(f"cannot use the plan {place}: {unclear}. Nothing was armed.") from None


def _text(path: Path) -> str:
    try:
        if path.exists() and not path.is_file():
            raise Unclear(0, "it is not a file. Name a Markdown file")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES or data.count(b"\n") > MAX_LINES:
            raise Unclear(0, f"it is larger than 1 MB or {MAX_LINES:,} lines. Split it")
        text = data.decode("utf-8-sig")
    except OSError as error:
        raise Unclear(0, f"{error.strerror}. Name a Markdown file that you can read") from None
    except UnicodeDecodeError as error:
        raise Unclear(data.count(b"\n", 0, error.start) + 1, "it is not UTF-8 text. Save it as UTF-8") from None
    text = re.sub(r"[^\S\n\t]", " ", clean(text))  # a word processor's spaces indent nothing in Markdown
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    return textwrap.dedent(text)


def _items(text: str) -> Iterator[_Item]:
    """Yield the top-level items. Whatever is indented under one belongs to it, even if too little for Markdown."""
    root = SyntaxTreeNode(MarkdownIt("commonmark").disable("inline").parse(text))
    lines = _lines(text, root)
    section = ""
    item = None
    for block in _blocks(root):
        own = lines[slice(*_span(block))]
        if item and _is_under(item, block, own[0]):
            item.body.extend(lines[(item.body or [item.head])[-1].number : own[-1].number])
            continue
        if item:
            yield item
        item = _item(own, section) if block.type == "list_item" else None
        if block.type == "heading":
            section = block.children[0].content
        elif item is None:
            _refuse_strays(own)
    if item:
        yield item


def _blocks(root: SyntaxTreeNode) -> Iterator[SyntaxTreeNode]:
    for node in root.children:
        yield from node.children if node.type.endswith("_list") else [node]


def _span(node: SyntaxTreeNode) -> tuple[int, int]:
    return node.map or (0, 0)


def _lines(text: str, root: SyntaxTreeNode) -> list[Line]:
    """Split *text*, marking the lines that only quote: fenced code, comments and block quotes."""
    lines = [Line(number, line.rstrip()) for number, line in enumerate(text.split("\n"), 1)]
    for node in root.walk(include_self=False):
        is_comment = node.type == "html_block" and node.content.lstrip().startswith("<!--")
        if not (is_comment or node.type in ("fence", "blockquote")):
            continue
        start, end = _span(node)
        if is_comment and "-->" not in node.content:
            raise Unclear(start + 1, "this comment never ends. Close it with -->")
        if node.type == "fence" and (end - start < 2 or not lines[end - 1].text.endswith(node.markup)):
            raise Unclear(start + 1, f"this code block never ends. Close it with {node.markup}, indented as it begins")
        lines[start:end] = [line._replace(is_quoted=True) for line in lines[start:end]]
    return lines


def _is_under(item: _Item, block: SyntaxTreeNode, first: Line) -> bool:
    is_next_in_list = block.type == "list_item" and block.previous_sibling is not None
    return block.type != "heading" and first.indent > item.indent + is_next_in_list


def _item(lines: list[Line], section: str) -> _Item:
    first, *body = lines
    text = re.sub(rf"^\s*{_MARKER}\s*", "", first.text)
    box = _BOX.match(text)
    if box:
        text = text[box.end() :].strip()
    mark = (box["symbol"] or box["mark"]).strip(" \t\ufe0f") if box else None
    _refuse_lookalikes([line for line in body if line.indent <= first.indent])
    return _Item(Line(first.number, text), mark, body, section, first.indent)


def _refuse_strays(lines: list[Line]) -> None:
    """Text between the tasks is ignored, so it must not look like a task or a check."""
    _refuse_lookalikes(lines)
    for line in lines:
        if not line.is_quoted and CHECK_LINE.match(line.text):
            raise Unclear(line.number, "this check is under no task. Indent it under one, or give it with --check")


def _refuse_lookalikes(lines: list[Line]) -> None:
    for line in lines:
        if not line.is_quoted and _ALMOST_AN_ITEM.match(line.text.lstrip()):
            raise Unclear(
                line.number,
                f"{one_line(line.text, 40)!r} looks like a task, but is not a Markdown list item. "
                'Start it with "- ", at the left margin and after an empty line',
            )


def _tasks(items: list[_Item], timeout_s: float) -> tuple[Task, ...]:
    to_do = [item for item in items if not item.is_done]
    if not items:
        raise Unclear(0, 'it has no list. Write each task on a line that starts with "- "')
    if not to_do:
        raise Unclear(0, "every task in it is ticked. Add one, or clear a box")
    if len(to_do) > MAX_TASKS:
        raise Unclear(to_do[MAX_TASKS].head.number, f"a plan has at most {MAX_TASKS} tasks. Split it here")
    _refuse_notes(items)
    has_sections = len({item.section for item in to_do}) > 1
    checks: dict[str, Check] = {}
    tasks = []
    for item in to_do:
        title, detail, commands = _parts(item)
        for command in commands:
            checks.setdefault(command.text, _check(command, f"p{len(checks) + 1}", timeout_s))
        own = tuple(checks[text] for text in dict.fromkeys(command.text for command in commands))
        tasks.append(Task(title, detail, own, item.head.number, item.section if has_sections else ""))
    return tuple(tasks)


def _refuse_notes(items: list[_Item]) -> None:
    """Where the tasks have boxes, a list with none under another heading may be notes, and not work."""
    if not any(item.box in _OPEN_MARKS for item in items):
        return
    with_boxes = {item.section for item in items if item.box is not None}
    for item in items:
        if item.section not in with_boxes and not item.is_done:
            raise Unclear(
                item.head.number,
                "this list has no boxes while others do, so it may be notes. "
                'Give each task in it a "[ ]", or put the tasks in a file of their own',
            )


def _parts(item: _Item) -> tuple[str, str, list[Line]]:
    """Return an open item's title, its detail and its checks' commands."""
    if item.box not in (None, *_OPEN_MARKS):
        raise Unclear(item.head.number, f"[{item.box}] is neither open nor ticked. Write [ ] or [x]")
    if CHECK_LINE.match(item.head.text):
        raise Unclear(item.head.number, "this may be a task or a check. Indent it under its task, or reword it")
    title, in_title = split_title(item.head)
    if not title:
        raise Unclear(item.head.number, "this task has no title. Write one, or remove the line")
    detail, below = split_checks(item.body)
    commands = [*in_title, *below]
    if len(commands) > schema.MAX_CHECKS:
        raise Unclear(item.head.number, f"a task has at most {schema.MAX_CHECKS} checks. Put them in a script")
    return " ".join(title.split()), detail, commands


def _check(command: Line, check_id: str, timeout_s: float) -> Check:
    try:
        [check] = schema.parse_checks([schema.command_criterion(command.text, timeout_s=timeout_s)])
    except BelayError as error:
        raise Unclear(command.number, str(error).replace("criteria[0]", "this check").rstrip(".")) from None
    return check._replace(id=check_id, author="plan")
