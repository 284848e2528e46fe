"""The agent's work, parsed once for all the tripwires."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from belay.protect.inline import rust
from belay.protect.syntax import (
    FUNCTIONS,
    MAX_FILE_BYTES,
    Edit,
    decoded,
    has_grammar,
    is_comment,
    line_of,
    parse,
    text_of,
    walk,
)

MAX_SOURCE_BYTES = 2_000_000

_INSTALLED = re.compile(r"(?:^|/)(?:node_modules|site-packages)/|\.min\.js$|[-.]lock\.json$")
# These talk about tests in the course of their job.
_TOOLING = re.compile(
    r"^(?:docs?|examples?|scripts?|bench\w*|tools|\.\w+)/|\.gemspec$"
    r"|(?:^|/)(?:setup\.py|noxfile\.py|build\.rs|[^/]*\.(?:config|conf)\.\w+|\.[^/]*|(?:package|[jt]sconfig.*)\.json)$"
)


class Work(NamedTuple):
    """What the tripwires look at. Paths are relative to the project."""

    edits: Sequence[Edit]  # the changed files that are not tests
    commands: str = ""  # all that the checks run, with recipes and scripts written out
    test_edits: Sequence[Edit] = ()
    armed_tests: Sequence[str] = ()  # the test files and their data, as armed
    read_armed: Callable[[str], bytes] = lambda path: b""
    failed: Sequence[str] = ()  # the tests that failed at arming, as the runner named them
    new_tests_are_proof: bool = False
    complaints: str = ""  # what linters and type checkers printed when they failed at arming


class Hit(NamedTuple):
    path: str
    quote: str


def squeezed(text: str) -> str:
    """Drop all that a formatter might change."""
    return re.sub(r"[\s'\"`,;()]+", "", text)


class Source:
    """One changed file of code. Rust's inline tests are left out of it."""

    def __init__(self, edit: Edit, old_lines: Counter[str]) -> None:
        """Take the file's lines out of *old_lines*, so that a line which only moved is not counted as added."""
        self.path = edit.path
        self.is_new = edit.old is None
        self.old = decoded(edit.old)
        self.data = edit.new or b""
        self.lines = decoded(self.data).split("\n")
        self.added = set()
        for number, line in enumerate(map(squeezed, self.lines)):
            if old_lines[line] > 0:
                old_lines[line] -= 1
            elif line:
                self.added.add(number)

    @functools.cached_property
    def root(self) -> Node:
        return parse(self.path, self.data)

    @functools.cached_property
    def inline_tests(self) -> set[Node]:
        return {item.node for item in rust.test_items(self.root)} if self.path.endswith(".rs") else set()

    @functools.cached_property
    def nodes(self) -> list[Node]:
        found = walk(self.root, prune=lambda node: node in self.inline_tests or is_comment(node))
        return [node for node in found if node not in self.inline_tests]

    @functools.cached_property
    def old_functions(self) -> dict[str, Node | None]:
        """The body that each function had, by its name."""
        functions = (node for node in walk(parse(self.path, self.old.encode())) if node.type in FUNCTIONS)
        return {text_of(node.child_by_field_name("name")): node.child_by_field_name("body") for node in functions}

    @functools.cached_property
    def comments(self) -> list[Node]:
        return list(filter(is_comment, self.nodes))

    @functools.cached_property
    def code(self) -> str:
        """The text with its comments and tests blanked, and strings that are joined with + made one."""
        data = bytearray(self.data)
        for node in [*self.comments, *self.inline_tests]:
            data[node.start_byte : node.end_byte] = re.sub(rb"[^\n]", b" ", node.text or b"")
        return re.sub(r"[\"'] ?\+ ?[\"']", "", decoded(bytes(data)))

    def is_touched(self, node: Node) -> bool:
        return not self.added.isdisjoint(range(line_of(node), node.end_point[0] + 1))

    def hit(self, line: int) -> Hit:
        return Hit(self.path, self.lines[line])


class Scene:
    """The files of *work* that fit within the limits, smallest first."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.unread: list[str] = []
        edits = list(self._within_limits([*work.edits, *work.test_edits]))
        old_lines = Counter(squeezed(line) for edit in edits for line in decoded(edit.old).split("\n"))
        self.files = [Source(edit, old_lines) for edit in sorted(edits, key=lambda edit: edit.old is None) if edit.new]
        self.removed_lines = +old_lines
        tests = {edit.path for edit in work.test_edits}
        self.tests = [file for file in self.files if file.path in tests]
        self.sources = [file for file in self.files if file.path not in tests and not _TOOLING.search(file.path)]
        self.old_source = "\n".join(decoded(edit.old) for edit in edits if edit.path not in tests)
        self._old_squeezed = squeezed(self.old_source)

    def _within_limits(self, edits: list[Edit]) -> Iterator[Edit]:
        room = MAX_SOURCE_BYTES
        for edit in sorted(edits, key=_size):
            if has_grammar(edit.path) and not _INSTALLED.search(edit.path):
                room -= _size(edit)
                if room >= 0 and _size(edit) <= MAX_FILE_BYTES:
                    yield edit
                elif edit.new:
                    self.unread.append(edit.path)

    def is_new(self, code: str) -> bool:
        """Say whether *code* was in none of the changed source files, however it was laid out."""
        return squeezed(code) not in self._old_squeezed

    def was_faulted(self, path: str) -> bool:
        """Say whether a linter or type checker named *path* at arming, from whichever folder it ran in."""
        named = (name.lstrip("./") for name in re.findall(r"[\w./-]+", self.work.complaints))
        return any(f"/{path}".endswith(f"/{name}") or name.endswith(f"/{path}") for name in named)

    def runs(self, tool: str) -> bool:
        return re.search(rf"\b(?:{tool})", self.work.commands) is not None


def _size(edit: Edit) -> int:
    return max(len(edit.old or b""), len(edit.new or b""))
