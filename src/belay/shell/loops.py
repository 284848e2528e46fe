"""Read a loop's body once for each value that could matter, and return what it would print."""

from typing import TYPE_CHECKING

from tree_sitter import Node

from belay.shell.scope import Scope
from belay.shell.unknown import UNKNOWN, known
from belay.shell.words import joined, text_of

if TYPE_CHECKING:
    from belay.shell.grammar import Grammar

MAX_ROUNDS = 50


def sample(values: list[str]) -> list[str]:
    """Keep a loop's first rounds, and after those any value that could lead out of the folder."""
    distinct = list(dict.fromkeys(values))
    return distinct[:MAX_ROUNDS] + [value for value in distinct[MAX_ROUNDS:] if value.startswith(("/", ".."))]


def _for(reader: "Grammar", node: Node, scope: Scope, stdin: str) -> str:
    name, listed, words = text_of(node.children[1]), node.children_by_field_name("value"), reader.words(scope)
    outputs = []
    with reader.certainty.landing("break"):
        for value in sample(words.fields(listed) if listed else words.variable("@") or []):
            scope.assign(name, [value])
            sure = known(value) and "*" not in value and not words.doubtful
            scope.doubted.update([] if sure else [name])
            outputs.append(_round(reader, node, scope, stdin, sure=sure))
    return joined(outputs)


def _while(reader: "Grammar", node: Node, scope: Scope, stdin: str) -> str:
    condition, outputs = node.children[:-1], []
    reads = any(b"read" in (child.text or b"") for child in condition)
    over_arguments = b"shift" in (node.text or b"")
    with reader.certainty.landing("break"):
        for given in (sample(stdin.splitlines()) or [""]) if reads else [stdin] * MAX_ROUNDS:
            status, args = reader.sequence(condition, scope, given).status, scope.args
            if scope.in_file and status is (node.children[0].type == "until"):
                break
            outputs.append(_round(reader, node, scope, given, sure=status is not None and over_arguments))
            if not reads and scope.args == args:  # only a loop over the arguments does something new next time
                break
    return joined(outputs)


def _counted(reader: "Grammar", node: Node, scope: Scope, stdin: str) -> str:
    with reader.certainty.branch(sure=False), reader.certainty.landing("break", "continue"):
        return reader.sequence(node.children, scope, stdin).output


def _round(reader: "Grammar", loop: Node, scope: Scope, stdin: str, *, sure: bool) -> str:
    with reader.certainty.branch(sure=sure), reader.certainty.landing("continue"):
        return reader.walk(loop.children[-1], scope, stdin).output
    return UNKNOWN


LOOPS = {"for_statement": _for, "c_style_for_statement": _counted, "while_statement": _while}
