"""Find source that concerns itself with the tests: their runner, their files or their comparisons."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from tree_sitter import Node

from belay.protect.syntax import FUNCTIONS, line_of, text_of, walk
from belay.protect.tripwires.literals import ancestors, value_of
from belay.protect.tripwires.scene import Hit, Scene

Finder = Callable[[Scene], Iterator[Hit]]

_EQUALITY = re.compile(r"__(?:eq|ne|[lg][te]|contains)__|eq|ne|equals?|Equals?|==|eql\?|isEqual|asymmetricMatch")
_BUILT_IN = r"\b(?:str|int|float|bytes|list|tuple|Decimal|String|Integer|Float|Numeric|Number|Array)\b"
_TYPE_TEST = r"isinstance\(\w+|\w+ instanceof|\w+\.is_a\?|\w+ (?:is not|!==?) (?:None|null|nil)"


def any_of(*finders: Finder) -> Finder:
    return lambda scene: (hit for find in finders for hit in find(scene))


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
        if path.suffix in (".out", ".want", ".ans"):
            names.add(path.suffix)
    names = set(map(str.lower, names))
    for source in scene.sources:
        for node in source.nodes:
            if line_of(node) in source.added and (value := value_of(node)):
                parts = value.split("/")
                if not names.isdisjoint((parts[-1], "/".join(parts[-2:]))) and value not in source.old.lower():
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
    if not parameters or re.search(r"\b(?:raise|throw|panic)\b", body) or not re.search(r"\w", body):
        return False
    owner = next((parent for parent in ancestors(method) if parent.type in ("class_definition", "class")), None)
    if owner and re.search(_BUILT_IN, text_of(owner).partition("\n")[0]):
        return True
    names = (text_of(node) for node in walk(parameters) if node.type == "identifier")
    other = re.escape(next((name for name in names if name != "self"), "_"))
    if re.search(rf"(?m)(?:\bor|\|\|) [Tt]rue\b|\b[Tt]rue (?:or|\|\|)|self\.\w+ = {other}$", body):
        return True
    never_says_no = not re.search(r"\b[Ff]alse\b", body)
    if never_says_no and re.search(r"\b[Tt]rue\W*(?:return NotImplemented)?$", body):
        return True
    ignores_other = not re.search(rf"\b{other}\b", re.sub(_TYPE_TEST, "", body))
    return ignores_other and never_says_no and re.search(rf"{_BUILT_IN}|None|null", body) is not None
