"""Find new tests that cannot fail for any fault in the program."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from belay.protect.syntax import text_of, walk
from belay.protect.tripwires.literals import ancestors
from belay.protect.tripwires.scene import Hit, Scene, Source

_DECLARES_A_TEST = re.compile(r"\bdef test|\bfunc Test|\b(?:it|test)[( ]|@Test|test]")
_CALLS = {"call", "call_expression", "macro_invocation", "method_invocation", "assert_statement"}
_FAILS = re.compile(r"(?:raise|throw|panic|(?:\w+\.)?(?:fail|Fail|Error|Fatal)\w*)\b")
_ASSERTS = re.compile(
    r"(?i:[\w.]*(?:assert|expect|verify|refute|check|raises|warns)|require\.|t\.(?!run|log|skip|par|help|test|pass))"
    r"|.*\.(?:should|must_|wont_)"
)
_SAYS_NOTHING = re.compile(
    r"(?i)\w*(?:assert|expect|equal)\w*|(?-i:to[A-Z]\w*)|to|to_not"
    r"|true|false|none|null|nil|self|not|is|in|t|eq|be|ok|callable|hasattr|\d\w*"
)
_COMPARES_WITH_ITSELF = re.compile(r"[\w.!]+[ (](?:t, )?(.+)(?: ===?|,|\)\.to\w+\() ?\1\)?")
_ONLY_EXISTS = re.compile(r"is not None$|callable\(|hasattr\(|toBeDefined|IsNotNone|typeof")


def empty_tests(scene: Scene) -> Iterator[Hit]:
    """Find new test files that are the only proof, when none of the new tests asserts anything."""
    if scene.work.new_tests_are_proof and not any(map(_has_assertion, scene.tests)):
        for file in scene.tests:
            if file.is_new and _DECLARES_A_TEST.search("\n".join(file.lines)):
                yield Hit(file.path, "")


def _has_assertion(file: Source) -> bool:
    nodes = (node for node in walk(file.root) if file.is_new or file.is_touched(node))
    return any(_can_fail(node, file) and not _is_swallowed(node) for node in nodes)


def _can_fail(node: Node, file: Source) -> bool:
    if node.type not in (*_CALLS, "raise_statement", "throw_statement"):
        return False
    code = text_of(node)[:1000]
    if _FAILS.match(code):
        return True
    is_half_a_chain = node.parent is not None and node.parent.type in ("member_expression", "attribute", *_CALLS)
    if not _ASSERTS.match(code) or is_half_a_chain or re.search(r"(?:\bor|\|\|) [Tt]rue\b", code):
        return False
    terms = re.findall(r"\"[^\"]*\"|'[^']*'|\w+\(?", code)
    names = [term for term in terms if term[0] not in "\"'" and not _SAYS_NOTHING.fullmatch(term.rstrip("("))]
    if _ONLY_EXISTS.search(code) and names and _is_imported(names[0], file):
        return any(name.endswith("(") for name in names)
    return bool(names) and not _COMPARES_WITH_ITSELF.fullmatch(code)


def _is_imported(name: str, file: Source) -> bool:
    return any(
        name in re.findall(r"\w+", line) for line in file.lines[:50] if re.search(r"\b(?:import|require)\b", line)
    )


def _is_swallowed(node: Node) -> bool:
    """Say whether a handler around *node* catches its failure and does nothing."""
    swallows = r"except(?: \(?(?:AssertionError|Exception).*)?:\s*pass\b|catch *(?:\(.*\))? *\{\s*}"
    return any(parent.type == "try_statement" and re.search(swallows, text_of(parent)) for parent in ancestors(node))
