"""Find the doctests in a Python source file or a text file."""

import ast
import doctest
import re
import warnings
from collections.abc import Iterator

from belay.protect.syntax import decoded, is_comment, parse, text_of, walk


def examples(path: str, data: bytes) -> Iterator[doctest.Example]:
    """Yield the examples that doctest finds. A docstring that it cannot read has none."""
    if b">>>" not in data:
        return
    for text in _docstrings(path, data):
        try:
            yield from doctest.DocTestParser().get_examples(re.sub(r"(?m)^[ \t]*```.*", "", text))
        except ValueError:
            continue


def _docstrings(path: str, data: bytes) -> Iterator[str]:
    if not path.endswith(".py"):
        yield decoded(data).replace("\r\n", "\n")
        return
    for node in walk(parse(path, data)):
        if node.type in ("module", "block"):
            first = next((child for child in node.named_children if child.type != "comment"), None)
            if first and is_comment(first):
                yield "".join(map(text_of, first.children[0].children[1:-1])).replace("\r\n", "\n")


def statements(code: str) -> list[str]:
    """Return the statements of *code* other than imports, each spelt in one way whatever its layout."""
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(code).body
        return [ast.unparse(node) for node in body if not isinstance(node, ast.Import | ast.ImportFrom)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return [code.strip()]
