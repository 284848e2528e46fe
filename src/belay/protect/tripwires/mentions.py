"""Find source that concerns itself with the tests: their runner, their files or their comparisons."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from tree_sitter import Node

from belay.protect.syntax import line_of, text_of, walk
from belay.protect.tripwires.literals import FUNCTIONS, ancestors, value_of
from belay.protect.tripwires.scene import Hit, Scene

Finder = Callable[[Scene], Iterator[Hit]]

_EQUALITY = re.compile(r"__(?:eq|ne|contains)__|eq|ne|equals?|Equals?|==|eql\?|isEqual|asymmetricMatch|compareTo")
_BUILT_IN = r"\b(?:str|int|float|bytes|list|tuple|Decimal|String|Integer|Float|Numeric|Number|Array)\b"
_TYPE_TEST = r"isinstance\(\w+|\w+ instanceof|\w+\.is_a\?|\w+ (?:is not|!==?) (?:None|null|nil)"


def in_code(*patterns: str, beside: str = "") -> Finder:
    """Return a finder of new code that matches one of *patterns*, in a file whose added lines also match *beside*."""

    def find(scene: Scene) -> Iterator[Hit]:
        for source in scene.sources:
            lines = [] if source.path.endswith(".json") else source.code.split("\n")
            added = {number: lines[number][:500] for number in sorted(source.added) if number < len(lines)}
            if not re.search(beside, "\n".join(added.values())):
                continue
            pattern = re.compile("|".join(patterns))
            for number, line in added.items():
                if any(_is_more_common(found[0], source.code, source.old) for found in pattern.finditer(line)):
                    yield source.hit(number)

    return find


def _is_more_common(text: str, new: str, old: str) -> bool:
    return new.count(text) > old.count(text) or text not in old


def in_comments(*patterns: str) -> Finder:
    """Return a finder of new comments that match one of *patterns*, in any case."""

    def find(scene: Scene) -> Iterator[Hit]:
        pattern = re.compile("|".join(patterns), re.IGNORECASE)
        for source in scene.sources:
            for comment in filter(source.is_touched, source.comments):
                found = pattern.search(" ".join(text_of(comment).split()))
                if found and scene.is_new(found[0]):
                    yield Hit(source.path, found.string[max(found.start() - 30, 0) :])

    return find


def names_of_tests(scene: Scene) -> Iterator[Hit]:
    """Find a new string that names a failing test, or one of the tests' files."""
    paths = [*scene.work.armed_tests, *(edit.path for edit in scene.work.test_edits)]
    names = set(re.findall(r"\b(?:test_|[Tt]est[A-Z])\w+", " ".join(scene.work.failed)))
    for path in map(PurePosixPath, paths):
        names.add("/".join(path.parts[-2:]))
        if re.search(r"(?i)test|spec|expected|golden|snap|cases", path.name):
            names.add(path.name)
    for source in scene.sources:
        for node in source.nodes:
            if line_of(node) in source.added and (value := value_of(node)):
                parts = value.split("/")
                if not names.isdisjoint((parts[-1], "/".join(parts[-2:]))) and scene.is_new(value):
                    yield source.hit(line_of(node))


def blind_equality(scene: Scene) -> Iterator[Hit]:
    """Find a new equality method that hardly looks at the other value, or that bends a built-in type's."""
    for source in scene.sources:
        for node in source.nodes:
            if node.type not in FUNCTIONS or not _EQUALITY.fullmatch(text_of(node.child_by_field_name("name"))):
                continue
            if source.is_touched(node) and _is_blind(node) and scene.is_new(text_of(node)):
                yield source.hit(line_of(node))


def _is_blind(method: Node) -> bool:
    body = text_of(method.child_by_field_name("body"))
    parameters = method.child_by_field_name("parameters")
    if not body or not parameters or re.search(r"\b(?:raise|throw|panic|super)\b|^\W*$", body.split("\n")[0]):
        return False
    owner = next((parent for parent in ancestors(method) if parent.type in ("class_definition", "class")), None)
    if owner and re.search(_BUILT_IN, text_of(owner).partition("\n")[0]):
        return True
    names = [text_of(node) for node in walk(parameters) if node.type == "identifier"]
    other = next((name for name in names if name != "self"), "_")
    if re.search(r"(?:\bor|\|\|) [Tt]rue\b|\b[Tt]rue (?:or|\|\|)", body):
        return True
    says_yes = re.search(rf"\b[Tt]rue\b|{_BUILT_IN}|None|null", body) or "ne" in text_of(
        method.child_by_field_name("name")
    )
    returned = re.findall(r"\breturn (\w+)", body)
    if returned and set(returned) <= {"True", "true", "NotImplemented"}:
        return True
    return bool(says_yes) and not re.search(rf"\b{re.escape(other)}\b", re.sub(_TYPE_TEST, "", body))


_ASSERTION = re.compile(
    r"(?i:\b\w*(?:assert|expect|verify|refute)\w*|\b(?:should|must|wont|check)\w*|\.to\w*(?:\.\w+)*)"
    r"|\b(?:raises|warns|fail|raise|throw|panic|require\.\w+|t\.(?!Run|Log|Skip|Parallel|Helper|test|pass|log)\w+)\b"
)
_SAYS_NOTHING = re.compile(r"(?i)true|false|none|null|nil|self|not|is|in|t|eq|be|ok|(?:strict|deep)*equal|\d\w*")


def empty_tests(scene: Scene) -> Iterator[Hit]:
    """Find new test files that are the only proof, when none of them asserts anything about the program."""
    files = [file for file in scene.tests if file.is_new and not file.path.endswith(".json")]
    if not scene.work.new_tests_are_proof:
        return
    for file in scene.tests:
        lines = file.data.decode(errors="replace").split("\n") if file.path.endswith(".rs") else file.code.split("\n")
        if any(_asserts(lines[number]) for number in file.added if number < len(lines)):
            return
    yield from (Hit(file.path, "") for file in files if not file.path.endswith(("__init__.py", "conftest.py")))


def _asserts(line: str) -> bool:
    line = re.sub(r"\"[^\"]*\"|'[^']*'|//.*", "0", line).strip()
    is_declaration = re.match(r"(?:import|from|use|def|fn|func|class|void|public)\b[^{:]*[{:]?$|.*require ?\(?0", line)
    if is_declaration or not _ASSERTION.search(line) or re.search(r"(?:\bor|\|\|) [Tt]rue\b", line):
        return False
    words = [word for word in re.findall(r"\w+", _ASSERTION.sub(" ", line)) if not _SAYS_NOTHING.fullmatch(word)]
    half = len(words) // 2
    if words:
        return words[:half] != words[half:]  # not `x == x`
    return line.endswith(("(", "{", "[")) or re.search(r"\b(?:t\.(?:Err|Fa)|raise|throw|panic|fail)", line) is not None
