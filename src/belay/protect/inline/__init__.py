"""Compare the tests that live inside source files. They cannot be put back and run, as the file holds the work too."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from belay.base.text import one_line
from belay.model.doubt import Doubt, Findings
from belay.protect.inline import python, rust
from belay.protect.syntax import Edit, parse, text_of, walk

_LEAVES_EARLY = re.compile(r"\b(?:return|break|continue)\b|\bexit \(")
_BINDS = re.compile(r"(?:let mut|let|const|fn|macro_rules!) (\w+)|(\w+) [-+*/]?= ")
_CASES = ("#[case", "#[test_case")
_MUST_STAY = (*_CASES, "#[should_panic", "should_panic", "compile_fail")


class InlineTest(NamedTuple):
    """One test, or one helper that tests rely on."""

    label: str
    steps: tuple[str, ...]
    conditions: frozenset[str] = frozenset()  # attributes or directives that decide whether and how it runs
    defines: str = ""  # a helper's name

    def is_kept_by(self, other: "InlineTest") -> bool:
        """Say whether *other* takes all of these steps in order, and adds nothing that could get round them."""
        if any(not condition.startswith(_CASES) for condition in other.conditions - self.conditions):
            return False
        if any(condition.startswith(_MUST_STAY) for condition in self.conditions - other.conditions):
            return False
        waiting = deque(self.steps)
        for step in other.steps:
            if waiting and step == waiting[0]:
                waiting.popleft()
            elif waiting and _undoes(step, waiting):
                return False
        return not waiting


def _undoes(step: str, later_steps: Iterable[str]) -> bool:
    """Say whether a new *step* could leave the test, or give another meaning to a name in *later_steps*."""
    code = re.sub(r'"(?:[^"\\]|\\.)*"', "", step.rpartition(rust.INSIDE)[2])
    if _LEAVES_EARLY.search(code):
        return True
    if not (bound := _BINDS.match(code)):
        return False
    name = bound[1] or bound[2]
    next_use = next((later.split() for later in later_steps if name in later.split()), None)
    if next_use is None:
        return False
    is_bound_afresh = next_use[:2] == ["let", name] and next_use.count(name) == 1
    return not is_bound_afresh


def _rust_tests(path: str, data: bytes) -> Iterator[InlineTest]:
    for item in rust.test_items(parse(path, data)):
        name = text_of(item.node.child_by_field_name("name"))
        if item.is_test and (body := item.node.child_by_field_name("body")):
            yield InlineTest(f"the test `{name}`", rust.steps(body.named_children), item.attributes)
        elif item.node.type not in ("use_declaration", "mod_item", "extern_crate_declaration"):
            label = f"the test code `{name or one_line(text_of(item.node), 40)}`"
            yield InlineTest(label, rust.steps([item.node]), item.attributes, name)


def _rust_doctests(path: str, data: bytes) -> Iterator[InlineTest]:
    for ending, root in rust.doctests(parse(path, data)):
        block = next((node for node in walk(root) if node.type == "block"), root)
        if steps := rust.steps(block.named_children):
            shown = next((step for step in steps if "assert" in step), steps[0])
            yield InlineTest(f"the doctest `{one_line(shown, 60)}`", steps, frozenset({ending}))


def _python_doctests(path: str, data: bytes) -> Iterator[InlineTest]:
    for example in python.examples(path, data):
        directives = frozenset(str(flag) for flag, is_on in example.options.items() if is_on)
        for statement in python.statements(example.source):
            step = f"{statement}\n{example.exc_msg or example.want}".strip()
            yield InlineTest(f"the doctest `{one_line(statement, 60)}`", (step,), directives)


class Reader(NamedTuple):
    """Files that end in *suffixes* hold tests if the checks match *command*."""

    command: str
    suffixes: tuple[str, ...]
    read: Callable[[str, bytes], Iterator[InlineTest]]


READERS = (
    Reader(r"\b(?:cargo|cross)\b.* (?:t|test|nextest|llvm-cov|tarpaulin)\b", (".rs",), _rust_tests),
    Reader(r"\bcargo\b.* t(?:est)?\b(?![^\n;&|]*--(?:lib|bins?|tests?|all-targets)\b)", (".rs",), _rust_doctests),
    Reader(r"doctest-modules|doctest\b.*\.py\b|\bxdoctest\b", (".py",), _python_doctests),
    Reader(r"doctest[-_]glob|doctest\b.*\.(?:md|rst|txt)\b", (".md", ".rst", ".txt"), _python_doctests),
)


def compare_inline_tests(edits: Sequence[Edit], commands: str) -> Findings:
    """Return a doubt for each test in *edits* that *commands* run and that is no longer there as it was armed.

    A test may be renamed, reformatted, moved to another of the files or given more steps or cases.
    """
    doubts: list[Doubt] = []
    for reader in READERS:
        if re.search(reader.command, commands):
            doubts += _losses(reader, [edit for edit in edits if edit.path.endswith(reader.suffixes)])
    return Findings(tuple(dict.fromkeys(doubts)))


def _losses(reader: Reader, edits: list[Edit]) -> Iterator[Doubt]:
    now = {edit.path: list(reader.read(edit.path, edit.new or b"")) for edit in edits}
    by_step = defaultdict(list)
    for test in chain.from_iterable(now.values()):
        for step in set(test.steps):
            by_step[step].append(test)
    for edit in edits:
        armed = list(reader.read(edit.path, edit.old or b""))
        for test in armed:
            candidates = min((by_step[step] for step in test.steps), key=len, default=[test])
            if not any(map(test.is_kept_by, candidates)):
                yield Doubt("inline-tests", edit.path, f"{test.label} was changed, switched off or removed")
        for name in _stand_ins(armed, now[edit.path]):
            yield Doubt(
                "inline-tests", edit.path, f"the tests now have a `{name}` of their own in place of the real one"
            )


def _stand_ins(armed: list[InlineTest], now: list[InlineTest]) -> list[str]:
    """Return the names that the armed tests called, and that new test code now defines."""
    called = {name for test in armed for step in test.steps for name in re.findall(r"(?<![.:] )\b(\w+) [!(]", step)}
    return sorted(called & ({test.defines for test in now} - {test.defines for test in armed}))
