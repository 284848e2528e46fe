"""Find the tests inside a Rust source file."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from markdown_it import MarkdownIt
from tree_sitter import Node

from belay.protect.syntax import is_comment, parse, text_of, walk

INSIDE = " \0 "  # joins a loop or a table to one of its parts

_TEST = re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck)\b")
_ONLY_IN_TESTS = re.compile(r"#\[cfg\((?:all\((?:.*,)?)?test\b")
_HARMLESS = re.compile(r"#\[(?:allow|expect|warn|deny|forbid|feature|doc|derive|inline|track_caller|rustfmt)\b")
_RUNS_AS_DOCTEST = re.compile(r"(?:rust|should_panic|compile_fail|edition\d+|E\d+|[, ])*")


class Item(NamedTuple):
    """A piece of test code, with the attributes that bear on it: its own and those of the modules around it."""

    node: Node
    attributes: frozenset[str]

    @property
    def is_test(self) -> bool:
        return any(map(_TEST.match, self.attributes))


def test_items(parent: Node, inherited: frozenset[str] = frozenset()) -> Iterator[Item]:
    """Yield each test function under *parent*, and each other item that is compiled only for tests."""
    attributes = set(inherited)
    for node in parent.named_children:
        if is_comment(node):
            continue
        if node.type in ("attribute_item", "inner_attribute_item"):
            attribute = "".join(tokens(node)).replace("#!", "#")
            if not _HARMLESS.match(attribute):
                attributes.add(attribute)
                if node.type == "inner_attribute_item":
                    inherited |= {attribute}
            continue
        item = Item(node, frozenset(attributes))
        attributes = set(inherited)
        if node.type == "mod_item" and (body := node.child_by_field_name("body")):
            yield from test_items(body, item.attributes)
        elif item.is_test or any(map(_ONLY_IN_TESTS.match, item.attributes)):
            yield item


def tokens(root: Node) -> list[str]:
    """Return the tokens of *root*, without comments or trailing commas, so that layout does not count."""
    found: list[str] = []
    pending = [root]
    while pending:
        node = pending.pop()
        if is_comment(node):
            continue
        if node.child_count and not node.type.endswith("_literal"):
            pending += reversed(node.children)
            continue
        if node.type in (")", "]", "}") and found[-1:] == [","]:
            found.pop()
        found.append(text_of(node))
    return found


def steps(statements: Iterable[Node]) -> tuple[str, ...]:
    """Return what *statements* do, in order. Each part of a loop, and each row of a table of cases, is one step."""
    kept = (node for node in statements if not is_comment(node) and node.type != "use_declaration")
    return tuple(step for node in kept for step in _steps_of(node) if step)


def _steps_of(node: Node) -> list[str]:
    if node.type == "expression_statement":
        node = node.children[0]
    name = _code(node.child_by_field_name("pattern") or node.child_by_field_name("name"))
    value = node.child_by_field_name("value")
    if _is_loop_over_cases(node) and value and (body := node.child_by_field_name("body")):
        heading = f"for {name}"
        parts = [*_rows(value), *steps(body.named_children), "end"]
    elif node.type in ("let_declaration", "const_item", "static_item") and value and _is_only_looped_over(node, name):
        heading = f"let {name}"
        parts = _rows(value)
    elif node.type == "macro_invocation" and node.parent and node.parent.type == "declaration_list":
        heading = _code(node.children[0])
        parts = _rows(node)
    else:
        return [_code(node)]
    return [heading + INSIDE + part for part in parts]


def _is_loop_over_cases(node: Node) -> bool:
    """Say whether *node* is a loop that asserts. In any other, one more row changes what the test sets up."""
    return node.type == "for_expression" and re.search("assert|check|panic", text_of(node)) is not None


def _is_only_looped_over(binding: Node, name: str) -> bool:
    scope = binding.parent or binding
    if "for " not in text_of(scope):
        return False
    tables = (_bare(node.child_by_field_name("value") or node) for node in walk(scope) if _is_loop_over_cases(node))
    loops = sum(text_of(table) == name for table in tables)
    return loops > 0 and tokens(scope).count(name) == loops + 1


def _bare(value: Node) -> Node:
    """Return *value* without a borrow or `.iter()` around it."""
    if value.type == "reference_expression":
        return value.children[-1]
    if value.type == "call_expression" and re.search(r"\.(?:into_)?iter\(\)$", text_of(value)):
        return value.children[0].children[0]
    return value


def _rows(value: Node) -> list[str]:
    """Return the rows of a written-out table. Anything else is one row."""
    table = _bare(value)
    if table.type == "macro_invocation":
        table = table.children[-1]
    if table.type not in ("array_expression", "token_tree"):
        return [_code(value)]
    runs = groupby(table.children[1:-1], key=lambda node: node.type == ",")
    rows = (" ".join(token for node in run for token in tokens(node)) for is_comma, run in runs if not is_comma)
    return list(filter(None, rows))


def _code(node: Node | None) -> str:
    return " ".join(tokens(node)).removesuffix(";").strip() if node else ""


def doctests(root: Node) -> Iterator[tuple[str, Node]]:
    """Yield each example in the documentation that `cargo test` runs: how it must end, and its code as a block."""
    markdown = ""
    end = 0
    for node in walk(root):
        if node.type == "doc_comment":
            follows_on = node.start_point[0] <= end
            markdown += ("" if follows_on else "\n") + text_of(node).removeprefix(" ")
            end = node.end_point[0]
    for token in MarkdownIt("commonmark").parse(markdown):
        if token.type == "fence" and _RUNS_AS_DOCTEST.fullmatch(token.info):
            code = re.sub(r"(?m)^[ \t]*#(?: |$)", "", token.content)  # hidden lines run too
            ending = "".join(re.findall("should_panic|compile_fail", token.info))
            yield ending, parse("example.rs", f"{{{code}}}".encode())
