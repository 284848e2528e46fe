"""Find the tests inside a Rust source file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from tree_sitter import Node

from belay.protect.syntax import is_comment, parse, text_of, walk

_TEST = re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck)\b")
_ONLY_IN_TESTS = re.compile(r"#\[cfg\((?:all\((?:.*,)?)?test\b")
_HARMLESS = re.compile(r"#\[(?:allow|expect|warn|deny|doc|derive|inline|track_caller|rustfmt)\b")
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
