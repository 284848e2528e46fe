"""Find the places where new code gives a written-out result: conditions, cases, rows of tables and returns."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from belay.protect.syntax import FUNCTIONS, is_comment, line_of, text_of, walk
from belay.protect.tripwires.literals import ARGUMENTS, ancestors, callee, is_consumed, literals
from belay.protect.tripwires.scene import Hit, Source

MAX_BRANCH_BYTES = 2_000

Shape = Literal["condition", "row", "return", "list"]

_CASES = {"case_clause", "switch_case", "expression_case", "match_arm", "when", "in_clause", "switch_rule"}
_CASES |= {"switch_block_statement_group"}
_LISTS = {"list", "tuple", "array", "array_expression", "tuple_expression", "literal_value", "array_initializer"}
_BINDINGS = {"assignment", "variable_declarator", "const_item", "static_item", "const_spec", "var_spec"}
_BODIES = {"block", "statement_block", "statement_list", "body_statement", "then"}
_RETURNS = {"return_statement", "return_expression", "return"}
_HANDLERS = {"except_clause", "catch_clause", "rescue"}
_NOT_EQUALITY = {"<", ">", "<=", ">=", "!=", "!==", "not in", "%", "*", "/", "//", "&", "<<", ">>"}
_COMPARES = re.compile(r"(?i).*(?:equal|with|prefix|suffix|contains|include|match|search|test|abs|isclose|eq).*")
_COMPLAINS = re.compile(r"\b(?:raise|throw|panic|Err|bail)\b|Error|errors\.")
_CONSTANT_WORDS = r"\b(?:return|new|nil|null|undefined|pass|true|false|float64|int)\b|\[\d*]\w+|map\[\w+]\w+"


class Branch(NamedTuple):
    """New code that gives *answer* for *keys*, which are the values that it compares with for equality."""

    source: Source
    node: Node
    shape: Shape
    keys: frozenset[str]
    answer: Node
    results: frozenset[str]  # the values written out in the answer
    is_fixed: bool  # the answer is an error, or names no variable

    def hit(self) -> Hit:
        return self.source.hit(line_of(self.node))

    @property
    def is_fallback(self) -> bool:
        around = ancestors(self.node, limit=3)
        return any(node.type in _HANDLERS or (node.type in ARGUMENTS and callee(node) == "catch") for node in around)

    @property
    def is_threshold(self) -> bool:
        """Whether this answers for a whole range, as in `if total < 50: return 4.99`."""
        around = (node.child_by_field_name("condition") for node in (self.node, *ancestors(self.node, limit=3)))
        condition = text_of(next(filter(None, around), None))
        return len(re.findall(r" [<>]=? ", condition)) == 1 and not re.search(r"==|abs\(", condition)

    @property
    def function(self) -> Node | None:
        """The function whose whole body this is, if there is one."""
        if self.node.type == "arrow_function":
            return self.node
        if self.shape != "return" or len(_children(self.node.parent)) > 1:
            return None
        owner = next((node for node in ancestors(self.node) if node.type not in _BODIES), None)
        return owner if owner and owner.type in FUNCTIONS else None

    @property
    def replaces_a_calculation(self) -> bool:
        """Whether this is the whole of a function that used to work its result out."""
        name = text_of(self.function and self.function.child_by_field_name("name"))
        old = self.source.old_functions.get(name) if name else None
        return old is not None and not _is_fixed(old) and not _COMPLAINS.match(text_of(old))


def branches(source: Source) -> Iterator[Branch]:
    small = (node for node in source.nodes if node.end_byte - node.start_byte <= MAX_BRANCH_BYTES)
    touched = list(filter(source.is_touched, small))
    bindings = (node.named_children for node in touched if node.type in _BINDINGS)
    constants = {text_of(parts[0]): parts[-1] for parts in bindings if _is_fixed(parts[-1])}
    for node in touched:
        for shape, choosers, body in _readings(node):
            if (answer := _answer_in(body)) is None:
                continue
            compared = (pair for chooser in choosers for pair in _values(chooser, constants))
            keys = frozenset(value for at, value in compared if shape == "row" or _is_compared(at, node))
            returned = text_of(answer).removeprefix("return ").rstrip(";")
            complains = _COMPLAINS.search(text_of(answer)) is not None
            is_fixed = complains or _is_fixed(constants.get(returned, answer))
            given = [] if complains else _values(answer, constants)
            results = frozenset(value for at, value in given if not is_consumed(at, within=answer))
            yield Branch(source, node, shape, keys, answer, results, is_fixed)


def _children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not is_comment(child)] if node else []


def _readings(node: Node) -> Iterator[tuple[Shape, list[Node], list[Node]]]:
    """Yield each way to read *node* as a part that chooses and a part that answers."""
    parts = _children(node)
    condition = node.child_by_field_name("condition")
    body = node.child_by_field_name("consequence") or node.child_by_field_name("body")
    if node.type == "conditional_expression":
        yield "condition", parts[1:2], parts[:1]
    elif condition and body and not re.match("while|for|do|switch|unless", node.type):
        yield "condition", [condition], [body]
    elif node.type in _CASES:
        cut = 1 if node.type == "switch_case" else -1
        yield "row", parts[:cut], parts[cut:]
    elif node.type in ("pair", "keyed_element") or _fills_a_table(node):
        yield "row", parts[:-1], parts[-1:]
    elif node.type in _RETURNS or _is_implicit_result(node):
        yield "return", [], [node]
    elif node.type == "arrow_function" and body and body.type not in _BODIES:
        yield "return", [], [body]
    elif node.type in ARGUMENTS and callee(node).lower() in ("replace", "gsub"):
        yield "return", [], parts[-1:]
    elif _is_list(node):
        yield "list", [], [node]
        if 2 <= len(parts) <= 4 and node.parent and _is_list(node.parent):
            yield "row", parts[:-1], parts[-1:]


def _is_list(node: Node) -> bool:
    if node.type in ARGUMENTS:
        return callee(node) in ("of", "vec", "asList")
    is_compared = node.parent is not None and node.parent.type in ("comparison_operator", "binary_expression")
    return node.type in _LISTS and not is_compared


def _fills_a_table(node: Node) -> bool:
    if node.type in ARGUMENTS:
        return callee(node) in ("put", "insert", "entry")
    return node.type.startswith("assignment") and text_of(node.child(0)).endswith("]")


def _is_implicit_result(node: Node) -> bool:
    """Say whether *node* ends a Rust or Ruby function, or the handler of an error."""
    body = node.parent
    if node.next_named_sibling or not body or body.type not in _BODIES or not body.parent:
        return False
    return body.parent.type in ("function_item", "method", "singleton_method", *_HANDLERS)


def _answer_in(body: list[Node]) -> Node | None:
    """Return the value or statement that a short *body* ends with. A longer one is doing real work."""
    while len(body) == 1 and body[0].type in (*_BODIES, "expression_statement"):
        body = _children(body[0])
    body = [node for node in body if node.type != "break_statement"]
    if not 1 <= len(body) <= 2:
        return None
    if len(body) == 2:
        return _answer_in(body[1:])
    return body[0].child_by_field_name("right") if "assignment" in body[0].type else body[0]


def _values(root: Node, constants: dict[str, Node]) -> Iterator[tuple[Node, str]]:
    yield from literals(root)
    for name in walk(root):
        if name.type in ("identifier", "constant") and (constant := constants.get(text_of(name))):
            yield from ((name, value) for at, value in literals(constant) if not is_consumed(at, within=constant))


def _is_compared(literal: Node, branch: Node) -> bool:
    """Say whether *branch* asks for *literal* itself, and not for a range or for a setting of that name."""
    for node in ancestors(literal):
        if node == branch or (node.type in ARGUMENTS and _COMPARES.fullmatch(callee(node))):
            return True
        if is_consumed(literal, within=node) or any(child.type in _NOT_EQUALITY for child in node.children):
            break
    return False


def _is_fixed(node: Node) -> bool:
    code = re.sub(r"\"(?:[^\"{\\]|\\.)*\"|'[^'{]*'|`[^`{]*`", "", text_of(node))
    code = re.sub(rf"{_CONSTANT_WORDS}|\w+(?:\(|!\[|:| ?=(?!=))", " ", code)
    return re.search(r"\b_*[a-z]", code) is None and not re.search(r"[A-Z_]{2}[\[.]", code)
