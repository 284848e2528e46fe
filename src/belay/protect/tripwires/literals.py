"""The literal values in code, and those that the tests pass in and expect."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from belay.protect.inline import python
from belay.protect.syntax import (
    FUNCTIONS,
    MAX_FILE_BYTES,
    decoded,
    has_grammar,
    is_comment,
    line_of,
    parse,
    text_of,
    walk,
)
from belay.protect.tripwires.scene import Scene, Source

MAX_TEST_FILES = 500
MAX_TEST_BYTES = 1_000_000
MAX_USES = 30
CASE_LINES = 12

ARGUMENTS = {"arguments", "argument_list", "token_tree"}
_STRINGS = {"string", "template_string", "string_literal", "interpreted_string_literal", "raw_string_literal", "regex"}
_STRINGS |= {"char_literal", "character_literal", "rune_literal", "heredoc_body"}
_NUMBERS = {"integer", "float", "number", "int_literal", "float_literal", "integer_literal"}
_NUMBERS |= {"decimal_integer_literal", "decimal_floating_point_literal"}
_BLOCKS = {"block", "statement_block", "body_statement", "block_body"}
_SUBSCRIPTS = {"subscript", "subscript_expression", "index_expression", "element_reference"}
# Calls that hand a value on to an assertion or a table, or that only wrap it.
_PASSES_ON = re.compile(
    r"(?!Get|Lookup|Has|Set)[A-Z].*|(?:assert|must_|to[A-Z]).*|(?i:.*(?:equals?|eql?|equalto))|is|to|be.*|same|approx|param.*|each|case|test_case"
    r"|vec|of|asList|from|new|arguments|valueOf|date|datetime|timedelta|dict|set|iter|cycle|resolve|"
)


def value_of(node: Node) -> str | None:
    """Return the value of a literal, spelt alike in every language, or None if *node* is no literal."""
    if node.type in _NUMBERS:
        return normalised(re.sub(r"_|(?:[iuf](?:\d+|size)|[lLfFdDn])$", "", text_of(node)))
    if node.type in _STRINGS:
        text = re.sub(r"^[a-zA-Z]{0,2}#*[\"'`]+\^?|\$?[\"'`]+#*$", "", text_of(node))
        return normalised(text.strip("/^$") if node.type == "regex" else text)
    return None


def normalised(text: str) -> str:
    text = " ".join(re.sub(r"\\[nrt]", " ", text).replace("\\", "").split()).lower()
    return text.rstrip("0").rstrip(".") if re.fullmatch(r"\d+\.\d*", text) else text


def literals(root: Node) -> Iterator[tuple[Node, str]]:
    for node in walk(root, prune=lambda node: node.type in _STRINGS or is_comment(node)):
        if (value := value_of(node)) is not None:
            yield node, value


def ancestors(node: Node, *, limit: int = 40) -> Iterator[Node]:
    while limit and (parent := node.parent):
        yield parent
        node = parent
        limit -= 1


def is_consumed(node: Node, *, within: Node | None = None) -> bool:
    """Say whether the literal at *node* goes into a call or a look-up, and so is not itself a result."""
    for parent in ancestors(node):
        if node == within or parent.type in _BLOCKS:
            break
        if _is_key(node) or (parent.type in ARGUMENTS and not _PASSES_ON.fullmatch(callee(parent))):
            return True
        node = parent
    return False


def _is_key(node: Node) -> bool:
    if node.parent is None:
        return False
    is_first = node.parent.child(0) == node
    return is_first if node.parent.type == "pair" else node.parent.type in _SUBSCRIPTS and not is_first


def callee(arguments: Node) -> str:
    before = arguments.prev_sibling
    if before and before.type == "!":
        before = before.prev_sibling
    while before and before.child_count:
        before = before.child(before.child_count - 1)
    return text_of(before) if before and before.is_named else ""


Test = tuple[str, int]  # the file, and the line on which the test starts


class Use(NamedTuple):
    """One place where a test has a value."""

    test: Test
    line: int
    is_input: bool  # it is certainly not the expected value
    is_at_stake: bool  # the test failed at arming, or is new
    is_key: bool = False  # it names a field


class TestValues:
    """Where the tests use each value. Only files that hold one of the *wanted* values are parsed."""

    def __init__(self, scene: Scene, wanted: Iterable[str]) -> None:
        self._by_value: dict[str, list[Use]] = defaultdict(list)
        self._by_place: dict[tuple[Test, int], list[tuple[str, Use]]] = defaultdict(list)
        self._failed = "\n".join(scene.work.failed)
        self._wanted = {max(re.findall(r"\w+", value), key=len, default="") for value in wanted}
        self._room = MAX_TEST_BYTES
        for file in scene.tests:
            self._read(file.path, file.data, file.added)
        for file in scene.sources:
            self._read_inline(file)
        changed = {file.path for file in scene.tests}
        named = set(re.findall(r"\w+", self._failed + " ".join(file.path for file in scene.sources)))
        nearest = sorted(scene.work.armed_tests, key=lambda path: -len(named.intersection(re.findall(r"\w+", path))))
        for path in nearest[:MAX_TEST_FILES]:
            if self._wanted and path not in changed and self._room > 0:
                self._read(path, scene.work.read_armed(path), set())

    def _read(self, path: str, data: bytes, added: set[int]) -> None:
        if len(data) > min(MAX_FILE_BYTES, self._room) or self._wanted.isdisjoint(
            re.findall(r"\w+", decoded(data).lower())
        ):
            return
        self._room -= len(data)
        if has_grammar(path):
            self._read_code(path, parse(path, data), added)
            return
        self._add(normalised(decoded(data)), Use((path, 0), 0, False, True))
        for number, line in enumerate(decoded(data).splitlines()):
            for field in re.split(r"[,\t|]|: | [-=]> ", line):
                self._add(normalised(field.strip("\"' ")), Use((path, number), number, False, False))

    def _read_inline(self, file: Source) -> None:
        for test in file.inline_tests:
            self._read_code(file.path, test, file.added)
        if file.path.endswith(".py"):
            rows = (f"({example.source}, {example.want})" for example in python.examples(file.path, file.data))
            self._read_code(file.path, parse(file.path, "\n".join(rows).encode()), set())

    def _read_code(self, path: str, root: Node, added: set[int]) -> None:
        tests = dict(_tests_under(root))
        at_stake = {
            test
            for test, name in tests.items()
            if self._has_failed(name) or not added.isdisjoint(range(line_of(test), test.end_point[0] + 1))
        }
        file_failed = re.search(rf"(?m){re.escape(path)}$", self._failed) is not None
        for node, value in literals(root):
            test = next((parent for parent in ancestors(node) if parent in tests), None)
            if test:
                is_at_stake = file_failed or test in at_stake
            else:  # a table that tests share
                is_at_stake = line_of(node) in added if added else file_failed or bool(at_stake)
            use = Use((path, line_of(test or root)), line_of(node), is_consumed(node), is_at_stake, _is_key(node))
            self._add(value, use)

    def _has_failed(self, name: str) -> bool:
        return bool(name) and name in self._failed and bool(re.search(rf"{re.escape(name)}(?!\w)", self._failed))

    def _add(self, value: str, use: Use) -> None:
        self._by_value[value].append(use)
        self._by_place[use.test, use.line].append((value, use))

    def uses(self, value: str, *, at_stake: bool = False) -> list[Use]:
        """Return the first few uses of *value*, in any test or only in those at stake."""
        found = (use for use in self._by_value.get(value, ()) if use.is_at_stake or not at_stake)
        return list(islice(found, MAX_USES))

    def near(self, use: Use) -> Iterator[tuple[str, Use]]:
        """Yield the values of the same test that are close enough to *use* to belong to one case."""
        for line in range(use.line - CASE_LINES, use.line + CASE_LINES + 1):
            yield from self._by_place.get((use.test, line), [])[:MAX_USES]


def _tests_under(root: Node) -> Iterator[tuple[Node, str]]:
    """Yield each function, and each block such as `it("adds", ...)`, with its name."""
    for node in walk(root):
        if node.type in FUNCTIONS:
            is_decorated = node.parent is not None and node.parent.type == "decorated_definition"
            yield node.parent if is_decorated and node.parent else node, text_of(node.child_by_field_name("name"))
        elif node.type in ("call", "call_expression") and (arguments := node.child_by_field_name("arguments")):
            title = value_of(arguments.named_children[0]) if arguments.named_children else None
            if title and re.match(rb"(?:it|test|specify)\b", node.text or b""):
                yield node, max(re.split(r"%\w|\$\{?\w+}?|#\{.*?}", title), key=len).strip()
