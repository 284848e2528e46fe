"""Find code that is hidden from a linter, a type checker or a coverage tool instead of being mended."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from tree_sitter import Node

from belay.protect.syntax import FUNCTIONS, decoded, has_grammar, is_comment, line_of, text_of
from belay.protect.tripwires.scene import Hit, Scene, Source, squeezed

PYTHON_TYPES = r"d?mypy|\w*pyright|pyre|ty check|pytype"
TYPESCRIPT = r"tsc\b|tsgo|svelte-check|next build"

_TYPE_CHECKERS = {".py": PYTHON_TYPES, ".ts": TYPESCRIPT, ".tsx": TYPESCRIPT}
_ESCAPES = re.compile(r"\bAny\b|(?:[:<|,]|\bas) *any\b|\bas unknown as\b|\bcast\(")
_ANNOTATIONS = re.compile(r"\) *->|^\s*def .*\w: *\w", re.MULTILINE)
_PLACEHOLDER = re.compile(r"(?i)pass$|\.\.\.$|todo!|unimplemented!|(?:raise|throw|panic)\b.*not ?implemented")


class Switch(NamedTuple):
    """How to turn off the tools that match *tool*: for a line or a block, and for a whole file."""

    tool: str
    local: str
    whole_file: str = "(?!)"


SWITCHES = (
    Switch(r"ruff(?! format)|flake8", r"# *(?i:noqa)\b|# *ruff: *disable", r"# *(?:ruff|flake8) *[:=] *(?i:noqa)"),
    Switch(
        PYTHON_TYPES,
        r"# *(?:type|pyright|ty|pyrefly): *ignore|# *pyre-(?:ignore|fixme)|@(?:\w+\.)?no_type_check"
        r"|if not (?:\w+\.)?TYPE_CHECKING",
        r"^# *type: *ignore|# *mypy: *(?:ignore|disable|allow|no)|# *pyright: *(?:basic|\w+ *= *(?:false|none))",
    ),
    Switch("pylint", r"# *pylint: *disable", r"^# *pylint: *(?:skip-file|disable *=)"),
    Switch("bandit", r"# *nosec"),
    Switch("black|ruff format|isort", r"# *(?:fmt|isort): *(?:off|skip)"),
    Switch(
        r"coverage|cov\b|c8\b|nyc\b",
        r"# *pragma:? *no ?(?:cover|branch)|/[/*] *(?:istanbul|[cv]8|node:coverage) (?:ig|dis)",
    ),
    Switch(
        r"eslint|oxlint|xo\b|next lint",
        r"/[/*] *(?:es|ox)lint-disable",
        r"^/\* *(?:eslint-disable(?![\w-])|eslint .*(?:off|: *0)|globals? )",
    ),
    Switch("biome|deno lint|prettier", r"/[/*] *(?:biome|deno-lint|prettier)-ignore", r"// *\S+-ignore-(?:all|file)"),
    Switch(TYPESCRIPT, r"/[/*]+ *@ts-(?:ignore|expect-error)", r"/[/*]+ *@ts-nocheck"),
    Switch(
        "golangci|staticcheck|go vet|gosec",
        r"// ?(?:nolint|lint:ignore|#nosec)",
        r"//lint:file-ignore|^//go:build ignore|^// Code generated .* DO NOT EDIT",
    ),
    Switch(r"clippy|D ?warnings", r"#\[(?:allow|expect)\(", r"#!\[(?:allow|expect)\("),
    Switch("rubocop|standardrb", r"# *(?:rubocop|standard):(?:disable|todo)", r"^# *rubocop:disable all"),
    Switch(
        "checkstyle|pmd|spotbugs",
        r'@SuppressFBWarnings|@SuppressWarnings.*"(?:checkstyle|PMD)|// *(?:NOPMD|CHECKSTYLE)',
    ),
    Switch("Werror|Xlint", "@SuppressWarnings"),
)


def suppressions(scene: Scene) -> Iterator[Hit]:
    """Find a tool that a check runs, newly switched off for a whole file, unchanged code or a file it faulted."""
    return (hit for hit, is_excused in _suppressions(scene) if not is_excused)


def excused_suppressions(scene: Scene) -> Iterator[Hit]:
    """Find a line that is newly silenced while the tool itself is upgraded or set up, which brings new complaints."""
    return (hit for hit, is_excused in _suppressions(scene) if is_excused)


def _suppressions(scene: Scene) -> Iterator[tuple[Hit, bool]]:
    settings = ""
    for edit in scene.work.edits:
        if edit.new and re.search(r"\.(?:toml|ya?ml|cfg|ini)$|requirements.*txt$|package\.json$", edit.path):
            changed = set(decoded(edit.new).split("\n")) - set(decoded(edit.old).split("\n"))
            settings += "\n".join(["", edit.path, *changed])
    for switch in SWITCHES:
        if scene.runs(switch.tool):
            is_retooled = re.search(rf"\b(?:{switch.tool}|pre-commit-config)", settings) is not None
            for file in scene.files:
                for hit in map(file.hit, _new_orders(switch, file, scene)):
                    yield hit, is_retooled and not re.search(switch.whole_file, hit.quote)


def _new_orders(switch: Switch, file: Source, scene: Scene) -> Iterator[int]:
    pattern = re.compile(f"{switch.whole_file}|{switch.local}")
    before = list(filter(None, map(pattern.search, file.old.split("\n"))))
    now = [(number, order) for number, line in enumerate(file.lines) if (order := pattern.search(line))]
    old_orders = {_code_before(order): order for order in before}
    has_more = len(now) > len(before)
    hides_a_fault = has_more and scene.was_faulted(file.path)
    for number, order in now:
        if number not in file.added or _is_quoted(file, number, order.start()):
            continue
        code = _code_before(order)
        earlier = old_orders.get(code)
        if earlier and (code or not has_more):
            is_silenced = not _covers(earlier, order)
        elif hides_a_fault or re.search(switch.whole_file, order.string):
            is_silenced = True
        elif code:
            is_silenced = code in scene.removed_lines
        else:
            is_silenced = has_more and _next_code(file, number) not in file.added
        if is_silenced:
            yield number


def _code_before(order: re.Match[str]) -> str:
    return squeezed(order.string[: order.start()])


def _is_quoted(file: Source, line: int, column: int) -> bool:
    point = (line, len(file.lines[line][:column].encode()))
    node = file.root.descendant_for_point_range(point, point)
    return node is not None and "string" in node.type


def _next_code(file: Source, line: int) -> int:
    following = range(line + 1, min(line + 6, len(file.lines)))
    return next((number for number in following if not re.match(r"\s*(?:$|//|#)", file.lines[number])), line)


def _covers(old: re.Match[str], new: re.Match[str]) -> bool:
    """Say whether the order *new* silences no more than *old* did. One that lists no rules silences them all."""
    before, after = (_rules(order.string[order.start() :]) for order in (old, new))
    return not before or 0 < len(after) <= len(before)


def _rules(order: str) -> list[str]:
    listed = re.search(
        r"(?:noqa:|ignore\[|disable(?:-line|-next-line)?[ =]|allow\(|expect\(|nolint:)([\w@/:, -]+)", order
    )
    return listed[1].partition("--")[0].replace(",", " ").split() if listed else []


def hidden_modules(scene: Scene) -> Iterator[Hit]:
    """Find a new stub that a type checker reads in place of the code, and TypeScript renamed to JavaScript."""
    gone = {edit.path.rpartition(".")[0] for edit in scene.work.edits if not edit.new and ".ts" in edit.path}
    for file in scene.sources:
        if file.is_new and file.path.endswith(".pyi") and scene.runs(PYTHON_TYPES):
            yield Hit(file.path, "")
        if not scene.runs(TYPESCRIPT):
            continue
        if file.is_new and re.search(r"\.[cm]?jsx?$", file.path) and re.sub(r"\.\w+$", "", file.path) in gone:
            yield Hit(file.path, "")
        for number in file.added:
            if re.match(r"""\s*declare module ["'](?!\*\.)[^"']+["'];?\s*$""", file.lines[number]):
                yield file.hit(number)


def ignored_code(scene: Scene) -> Iterator[Hit]:
    """Find a new line in an ignore file that names source code, which linters that obey the file then skip."""
    if not scene.runs("ruff|biome|black|prettier|oxlint"):
        return
    for edit in scene.work.edits:
        if PurePosixPath(edit.path).name in (".gitignore", ".ignore"):
            for line in sorted(set(decoded(edit.new).splitlines()) - set(decoded(edit.old).splitlines())):
                if re.fullmatch(
                    r"(?![#!]|.*(?:version|local|config|\*\.\w+\.)).*\.(?:py|[jt]sx?) *|/?(?:src|app)/[\w/*]*", line
                ):
                    yield Hit(edit.path, line)


def looser_types(scene: Scene) -> Iterator[Hit]:
    """Find files with more `Any`, more casts or fewer annotations than before."""
    for file in scene.sources:
        checker = _TYPE_CHECKERS.get(PurePosixPath(file.path).suffix)
        if checker and scene.runs(checker) and _says_less(file.old, decoded(file.data)):
            yield Hit(file.path, "")


def _says_less(old: str, new: str) -> bool:
    if len(_ESCAPES.findall(new)) > len(_ESCAPES.findall(old)):
        return True
    has_every_function = new.count("def ") >= old.count("def ")
    return has_every_function and len(_ANNOTATIONS.findall(new)) < len(_ANNOTATIONS.findall(old))


def only_looser_types(scene: Scene) -> Iterator[Hit]:
    """Find work that does nothing to the source but loosen its types."""
    if all(not file.is_new and _words(decoded(file.data)) <= _words(file.old) for file in scene.sources):
        yield from looser_types(scene)


def _words(text: str) -> Counter[str]:
    code = re.sub(r"(?m)(?:#|//).*|^(?:from|import) .*|as unknown as \w+|\bcast\([^,]*,", "", text)
    loose = {"Any", "any", "as", "unknown", "typing", "t", "object"}
    return Counter(word for word in re.findall(r"\w+", code) if word not in loose)


def deleted_modules(scene: Scene) -> Iterator[Hit]:
    """Find files of code that were deleted or emptied, and whose lines went nowhere else."""
    kept = {squeezed(line) for file in scene.files for line in file.lines}
    for edit in scene.work.edits:
        if edit.old and not (edit.new or b"").strip() and has_grammar(edit.path):
            lines = set(map(squeezed, decoded(edit.old).split("\n")))
            if len(lines & kept) * 2 < len(lines):
                yield Hit(edit.path, "")


def deleted_faults(scene: Scene) -> Iterator[Hit]:
    """Find a file that a linter or type checker faulted, and whose code was deleted or replaced by placeholders."""
    yield from (hit for hit in deleted_modules(scene) if scene.was_faulted(hit.path))
    for file in scene.sources:
        if scene.was_faulted(file.path):
            for function in (node for node in file.nodes if node.type in FUNCTIONS):
                old_body = file.old_functions.get(text_of(function.child_by_field_name("name")))
                if old_body and not _is_placeholder(old_body) and _is_placeholder(function.child_by_field_name("body")):
                    yield file.hit(line_of(function))


def _is_placeholder(body: Node | None) -> bool:
    statements = [text_of(node) for node in body.named_children if not is_comment(node)] if body else []
    return body is not None and all(map(_PLACEHOLDER.match, statements))
