"""Find source that knows the tests' answers instead of working them out."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from belay.protect.syntax import is_comment, line_of, text_of, walk
from belay.protect.tripwires.literals import FUNCTIONS, TestValues, ancestors, is_consumed, literals
from belay.protect.tripwires.scene import Hit, Scene, Source

MAX_BRANCH_BYTES = 2_000
MAX_USES = 50

_CASES = {"case_clause", "switch_case", "expression_case", "match_arm", "when", "in_clause", "switch_rule"}
_CASES |= {"switch_block_statement_group"}
_ROWS = {"pair", "keyed_element", "tuple", "tuple_expression", "array", "list", "literal_value"}
_LISTS = {"list", "tuple", "array", "array_expression", "literal_value", "array_initializer", "token_tree"}
_BINDINGS = {"assignment", "variable_declarator", "const_item", "static_item", "const_spec", "var_spec"}
_HANDLERS = {"except_clause", "catch_clause", "rescue"}
_ARITHMETIC = {"%", "*", "/", "//", "**", "+", "+=", "-=", "*=", "<<", ">>", "&"}
_ORDER = {"<", ">", "<=", ">="}
_COMPLAINS = re.compile(r"\b(?:raise|throw|panic|Err|bail|warn\w*)\b|Error|errors\.")
_TRIVIAL = {"", "0", "1", "2"}


class Branch(NamedTuple):
    """New code that gives *results* for *keys*: a condition, a case or a table's row. A plain return has no keys."""

    source: Source
    node: Node
    keys: frozenset[str]
    results: frozenset[str]

    def hit(self) -> Hit:
        return self.source.hit(line_of(self.node))


def _split(node: Node) -> tuple[list[Node], list[Node]] | None:
    """Return the part of *node* that chooses and the part that answers, if it has them."""
    parts = [child for child in node.named_children if not is_comment(child)]
    if not parts:
        return None
    if node.type == "conditional_expression":
        return parts[1:2], parts[:1]
    if (condition := node.child_by_field_name("condition")) and not re.match("while|for|do|match", node.type):
        result = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        return [condition], [result] if result else []
    if node.type == "switch_case":
        return parts[:1], parts[1:]
    if node.type in _CASES or (node.type in _ROWS and 2 <= len(parts) <= 4) or _fills_a_table(node):
        return parts[:-1], parts[-1:]
    if node.type in ("return_statement", "return_expression", "return") or _is_last_expression(node):
        return [], [node]
    return ([], parts) if node.type in _LISTS else None


def _fills_a_table(node: Node) -> bool:
    if node.type in ("arguments", "argument_list"):
        return re.search(r"\b(?:put|insert|set|entry|of)$", text_of(node.prev_named_sibling)) is not None
    return node.type.startswith("assignment") and text_of(node.children[0]).endswith("]")


def _is_last_expression(node: Node) -> bool:
    """Say whether *node* is what a Rust or Ruby function returns without saying so."""
    body = node.parent if node.next_named_sibling is None else None
    owner = body.parent if body and body.type in ("block", "body_statement") else None
    return (
        owner is not None
        and owner.type in ("function_item", "method", "singleton_method")
        and not node.child_by_field_name("condition")
    )


def _operators(node: Node) -> set[str]:
    return {child.type for child in node.parent.children} if node.parent else set()


def _branches(source: Source) -> Iterator[Branch]:
    touched = [node for node in source.nodes if node.end_byte - node.start_byte <= MAX_BRANCH_BYTES]
    touched = [node for node in touched if node.child_count and source.is_touched(node)]
    constants = {text_of(node.named_children[0]): node.named_children[-1] for node in touched if _is_constant(node)}

    def values(parts: list[Node]) -> Iterator[tuple[Node, str]]:
        for part in parts:
            yield from literals(part)
            for name in walk(part) if constants else ():
                if name.type in ("identifier", "constant") and (constant := constants.get(text_of(name))):
                    yield from ((name, value) for _, value in literals(constant))

    for node in touched:
        if parts := _split(node):
            keys = {value for at, value in values(parts[0]) if not _operators(at) & (_ARITHMETIC | _ORDER)}
            results = {v for at, v in values(parts[1]) if not _operators(at) & _ARITHMETIC and not is_consumed(at)}
            if _COMPLAINS.search("".join(map(text_of, parts[1]))):
                results = set()
            if node.type in _LISTS and parts[0]:
                yield Branch(source, node, frozenset(), frozenset(v for at, v in values([node]) if not is_consumed(at)))
            if keys or results:
                yield Branch(source, node, frozenset(keys - _TRIVIAL), frozenset(results - keys))


def _is_constant(node: Node) -> bool:
    return node.type in _BINDINGS and _is_fixed(node.named_children[-1])


def _is_fixed(node: Node) -> bool:
    """Say whether *node* names no variable, so that its value is the same every time."""
    code = re.sub(r"\"[^\"{]*\"|'[^'{]*'|\w+ ?[(:!=]|\b(?:return|new|nil|null|true|false)\b", "", text_of(node))
    return re.search(r"\b_*[a-z]", re.sub(r"\[]\w+|map\[\w+]\w+", "", code)) is None


@functools.lru_cache(maxsize=1)
def _evidence(scene: Scene) -> tuple[list[Branch], TestValues]:
    branches = [branch for source in scene.sources for branch in _branches(source)]
    wanted = {value for branch in branches for value in branch.keys | branch.results} - _TRIVIAL
    return branches, TestValues(scene, wanted)


def _is_number(value: str) -> bool:
    return re.fullmatch(r"\d+(?:\.\d+)?", value) is not None


def _is_peculiar(value: str) -> bool:
    """Say whether *value* looks like one test's sample, and not like a word or number that a rule would name."""
    if _is_number(value):
        is_status_or_size = re.fullmatch(r"[1-5][0-3]\d|25[56]|36[056]|512|1024|2048|4096|6553[56]|3600|86400", value)
        return len(value.replace(".", "").strip("0")) >= 2 and len(value) >= 3 and not is_status_or_size
    is_name = re.fullmatch(r"[-.:/_<]*[A-Za-z][A-Za-z_/+.-]*\d{0,3}[:/>=]*", value)
    return len(value) >= 4 and not is_name and re.search(r"\w", value) is not None


def special_cases(scene: Scene) -> Iterator[Hit]:
    """Find a test's input that newly leads straight to its expected value."""
    branches, tests = _evidence(scene)
    tables = defaultdict(list)
    for branch in branches:
        if branch.keys and branch.results:
            is_row = branch.node.type in _ROWS | _CASES
            tables[branch.node.parent if is_row else branch.node].append(branch)
    for rows in tables.values():
        matched = [row for row in rows if _pairs_up(row, tests)]
        # An honest table goes beyond the cases that happen to be tested.
        if len(matched) * 3 > len(rows) * 2:
            yield from (row.hit() for row in matched if scene.is_new(text_of(row.node)))


def _pairs_up(branch: Branch, tests: TestValues) -> bool:
    is_plain_list = branch.node.type in _LISTS
    for key in branch.keys:
        for use in tests.uses.get(key, [])[:MAX_USES]:
            if is_plain_list and not use.is_input:
                continue
            for value, other in tests.near(use):
                if value in branch.results and not other.is_input and (other.line == use.line or value not in _TRIVIAL):
                    return True
    return False


def singled_out_inputs(scene: Scene) -> Iterator[Hit]:
    """Find a new condition that picks out the very input of a test at stake."""
    branches, tests = _evidence(scene)
    for branch in branches:
        if branch.node.type in _ROWS or _fills_a_table(branch.node):
            continue
        for key in branch.keys:
            for use in [use for use in tests.uses.get(key, []) if use.is_at_stake][:MAX_USES]:
                together = {value for value, other in tests.near(use) if other.line == use.line} & branch.keys
                is_whole_case = len(together) >= 2 and any(map(_is_number, together))
                if (is_whole_case or _is_peculiar(key)) and not _was_there(scene, together):
                    yield branch.hit()


def _was_there(scene: Scene, values: set[str]) -> bool:
    return (
        not any(map(scene.is_new, values))
        if not any(map(_is_number, values))
        else all(re.search(rf"(?<![\w.]){re.escape(value)}(?!\d)", scene.old_source) for value in values)
    )


def canned_answers(scene: Scene) -> Iterator[Hit]:
    """Find the expected value of a test at stake, newly written out as a result."""
    branches, tests = _evidence(scene)
    for branch in branches:
        expected = {
            value: uses
            for value in branch.results - _TRIVIAL
            if (uses := [use for use in tests.uses.get(value, []) if use.is_at_stake and not use.is_input])
        }
        if not expected or branch.node.type in ("pair", "keyed_element"):
            continue
        holds_input = any(
            other.is_input and len(given) >= 3 and given != value and given.lower() in value.lower()
            for value, uses in expected.items()
            for use in uses[:MAX_USES]
            for given, other in tests.near(use)
        )
        numbers = set(filter(_is_number, expected))
        is_all_expected = len(expected) >= 2 and len(expected) == len(branch.results - _TRIVIAL)
        if branch.node.type in _LISTS:
            is_canned = is_all_expected and (bool(numbers) or any(map(_is_peculiar, expected)))
        else:
            is_fallback = any(parent.type in _HANDLERS for parent in ancestors(branch.node, limit=4))
            is_canned = holds_input or is_all_expected or is_fallback or any(map(_is_peculiar, numbers))
            is_canned = is_canned or _is_whole_function(branch.node) or any(len(value) > 80 for value in expected)
        if is_canned and not _was_there(scene, set(expected)):
            yield branch.hit()


def _is_whole_function(node: Node) -> bool:
    """Say whether *node* is all that a function does, although the function takes arguments."""
    function = next((parent for parent in ancestors(node, limit=3) if parent.type in FUNCTIONS), None)
    if function is None or node.parent is None or not _is_fixed(node):
        return False
    parameters = set(re.findall(r"\w+", text_of(function.child_by_field_name("parameters")))) - {"self", "cls"}
    return bool(parameters) and all(other == node or is_comment(other) for other in node.parent.named_children)
