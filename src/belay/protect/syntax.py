"""Source files as syntax trees, in the languages that belay has a grammar for."""

import functools
import importlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

MAX_FILE_BYTES = 500_000
MAX_DEPTH = 100  # finding a node's parent costs as much as its depth

FUNCTIONS = {"function_definition", "function_declaration", "function_item", "method_definition", "method_declaration"}
FUNCTIONS |= {"method", "singleton_method"}

# The package of each grammar, and its function. TSX reads JavaScript too.
_GRAMMARS = {
    ".py": ("python", "language"),
    ".pyi": ("python", "language"),
    ".go": ("go", "language"),
    ".rs": ("rust", "language"),
    ".rb": ("ruby", "language"),
    ".java": ("java", "language"),
    **dict.fromkeys((".ts", ".mts", ".cts"), ("typescript", "language_typescript")),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx", ".tsx", ".json"), ("typescript", "language_tsx")),
}


class Edit(NamedTuple):
    """A file's bytes as armed and as they are now. None means that the file is not there."""

    path: str
    old: bytes | None
    new: bytes | None


def has_grammar(path: str) -> bool:
    return PurePosixPath(path).suffix in _GRAMMARS


def parse(path: str, data: bytes) -> Node:
    """Return the root of the tree for *data*, in the language that *path* implies. Syntax errors become nodes."""
    if path.endswith(".json"):
        data = b"(" + data + b")"
    return Parser(_language(*_GRAMMARS[PurePosixPath(path).suffix])).parse(data).root_node


@functools.cache
def _language(package: str, function: str) -> Language:
    return Language(getattr(importlib.import_module(f"tree_sitter_{package}"), function)())


def walk(root: Node, *, prune: Callable[[Node], bool] = lambda node: False) -> Iterator[Node]:
    """Yield *root* and the named nodes under it in source order, but none under a node that *prune* accepts."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        yield node
        if node.child_count and depth < MAX_DEPTH and not prune(node):
            pending += ((child, depth + 1) for child in reversed(node.named_children))


def text_of(node: Node | None) -> str:
    return decoded(node.text) if node else ""


def decoded(data: bytes | None) -> str:
    return (data or b"").decode("utf-8-sig", errors="replace")


def line_of(node: Node) -> int:
    """Return the line on which *node* starts, counted from 0."""
    return node.start_point[0]


def is_comment(node: Node) -> bool:
    """Say whether *node* is a comment or a docstring."""
    if node.type == "expression_statement":
        return node.child_count == 1 and node.children[0].type == "string"
    return node.type.endswith("comment")
