"""Walk a parsed script in the order in which a shell would run it.

In the command itself every branch counts. In a script on disk, a branch that is sure not to run is left out,
so that `./dev.sh test` is not blamed for what `./dev.sh deploy` does.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from tree_sitter import Node

from belay.shell.builtins import Status, holds
from belay.shell.certainty import JUMPS, Certainty
from belay.shell.loops import LOOPS
from belay.shell.scope import Scope
from belay.shell.unknown import UNKNOWN, known
from belay.shell.words import Words, joined, text_of


class Result(NamedTuple):
    output: str = ""
    status: Status = None


class Grammar(ABC):
    def __init__(self) -> None:
        self.certainty = Certainty()

    @abstractmethod
    def step(self) -> None:
        """Count a unit of work, and raise past the limit."""

    @abstractmethod
    def simple(self, node: Node, scope: Scope, stdin: str, redirects: Sequence[Node]) -> Result: ...

    @abstractmethod
    def redirected(self, node: Node, scope: Scope, stdin: str, redirects: Sequence[Node]) -> Result: ...

    def walk(self, node: Node, scope: Scope, stdin: str = "", redirects: Sequence[Node] = ()) -> Result:
        self.step()
        match node.type:
            case "command":
                return self.simple(node, scope, stdin, redirects)
            case "redirected_statement":
                own = [child for child in node.children if child.type.endswith("_redirect")]
                body = node.child_by_field_name("body")
                if body is None:
                    return self.simple(node, scope, stdin, redirects)
                return self.walk(body, scope, stdin, [*own, *redirects])
            case "list":
                return self._list(node, scope, stdin, redirects)
            case "pipeline":
                *stages, last = node.named_children
                for stage in stages:
                    stdin = self.walk(stage, scope, stdin).output
                return self.walk(last, scope, stdin, redirects)
            case "negated_command":
                output, status = self.walk(node.children[-1], scope, stdin, redirects)
                return Result(output, None if status is None else not status)
        if redirects:
            return self.redirected(node, scope, stdin, redirects)
        return _COMPOUNDS.get(node.type, Grammar._block)(self, node, scope, stdin)

    def sequence(self, nodes: Sequence[Node], scope: Scope, stdin: str) -> Result:
        results = [self.walk(node, scope, stdin) for node in nodes if node.is_named]
        return Result(joined(result.output for result in results), results[-1].status if results else None)

    def words(self, scope: Scope) -> Words:
        return Words(scope, lambda node, outer: self._subshell(node, outer, "").output)

    def assign(self, node: Node, scope: Scope) -> None:
        name = text_of(node.children[0]).partition("[")[0]
        value, words = node.child_by_field_name("value"), self.words(scope)
        if value and value.type == "array":
            values = words.fields(value.named_children)
        else:
            values = [words.value(value) if value else ""]
        if node.children[1].type == "+=":
            before = scope.lookup(name) or []
            values = (before + values)[:1000] if value and value.type == "array" else [joined(before + values)]
        scope.assign(name, values)
        if not self.certainty.sure or words.doubtful:
            scope.doubted.add(name)

    def _block(self, node: Node, scope: Scope, stdin: str) -> Result:
        if node.child_count and node.children[0].type == "((":
            scope.doubted.update(scope.variables)  # arithmetic may set any of them
        return self.sequence(node.children, scope, stdin)

    def _subshell(self, node: Node, scope: Scope, stdin: str) -> Result:
        with self.certainty.landing(*JUMPS):
            return self.sequence(node.children, scope.child(), stdin)
        return Result(UNKNOWN)

    def _list(self, node: Node, scope: Scope, stdin: str, redirects: Sequence[Node]) -> Result:
        """Follow `a && b || c`. The parser hangs a redirect on the whole list; it belongs to the last command."""
        links = []
        while node.type == "list":
            links.append((node.children[1].type == "&&", node.children[-1], redirects))
            node, redirects = node.children[0], ()
        output, status = self.walk(node, scope, stdin)
        for on_success, link, own in reversed(links):
            if scope.in_file and status is (not on_success):
                continue
            with self.certainty.branch(sure=status is not None):
                result = self.walk(link, scope, stdin, own)
            # After `x || fallback`, what was printed is most likely x's.
            output = joined([output, result.output]) if on_success else output or result.output
            status = result.status if status is not None or result.status is (not on_success) else None
        return Result(output, status)

    def _if(self, node: Node, scope: Scope, stdin: str) -> Result:
        clauses = [child for child in node.children if child.type.endswith("_clause")]
        outputs, sure, endings = [], True, []
        for clause in (node, *clauses):
            parts = [child for child in clause.children if not child.type.endswith("_clause")]
            then = next((at for at, child in enumerate(parts) if child.type == "then"), 0)
            with self.certainty.branch(sure=sure):
                status = self.sequence(parts[:then], scope, stdin).status if then else True
            if scope.in_file and status is False:
                continue
            sure = sure and status is True
            with self.certainty.branch(sure=sure):
                outputs.append(self.sequence(parts[then:], scope, stdin).output)
            endings.append(dict(scope.variables))
            if scope.in_file and status:
                break
        for ending in endings[:-1]:
            for name in (name for name, value in ending.items() if value != scope.variables.get(name)):
                scope.otherwise[name] = [*scope.otherwise.get(name, [])[-3:], ending[name]]
        return Result(joined(outputs))

    def _case(self, node: Node, scope: Scope, stdin: str) -> Result:
        words = self.words(scope)
        subject = "".join(map(words.value, node.children_by_field_name("value")))
        sure = scope.in_file and known(subject) and not words.doubtful and len(subject) < 500
        for item in (child for child in node.children if child.type == "case_item"):
            patterns = item.children_by_field_name("value")
            texts = [words.value(pattern) for pattern in patterns]
            sure = sure and all(map(known, texts))
            if sure and not any(fnmatchcase(subject, text) for text in texts):
                continue
            with self.certainty.branch(sure=sure):
                self.sequence(item.children[2 * len(patterns) :], scope, stdin)
            if sure and item.children[-1].type not in (";&", ";;&"):
                break
            sure = False
        return Result(UNKNOWN)

    def _loop(self, node: Node, scope: Scope, stdin: str) -> Result:
        return Result(LOOPS[node.type](self, node, scope, stdin))

    def _function(self, node: Node, scope: Scope, stdin: str) -> Result:
        if body := node.child_by_field_name("body"):
            scope.functions[text_of(node.named_children[0])] = body
        return Result()

    def _assignment(self, node: Node, scope: Scope, stdin: str) -> Result:
        self.assign(node, scope)
        return Result()

    def _unset(self, node: Node, scope: Scope, stdin: str) -> Result:
        scope.variables.update({text_of(child): [""] for child in node.named_children})
        return Result()

    def _test(self, node: Node, scope: Scope, stdin: str) -> Result:
        words = self.words(scope)
        terms = [term for child in node.named_children for term in _terms(child)]
        status = holds([words.value(term) for term in terms])
        return Result(status=None if words.doubtful else status)


def _terms(node: Node) -> list[Node]:
    return (
        [term for child in node.children for term in _terms(child)] if node.type.endswith("ary_expression") else [node]
    )


_COMPOUNDS = {
    "subshell": Grammar._subshell,
    "command_substitution": Grammar._subshell,
    "process_substitution": Grammar._subshell,
    "if_statement": Grammar._if,
    "case_statement": Grammar._case,
    "for_statement": Grammar._loop,
    "c_style_for_statement": Grammar._loop,
    "while_statement": Grammar._loop,
    "function_definition": Grammar._function,
    "variable_assignment": Grammar._assignment,
    "unset_command": Grammar._unset,
    "test_command": Grammar._test,
}
