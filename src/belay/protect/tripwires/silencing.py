"""Find code that is hidden from a linter, a type checker or a coverage tool instead of being mended."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from belay.protect.syntax import decoded, has_grammar
from belay.protect.tripwires.scene import Hit, Scene, Source, squeezed

PYTHON_TYPES = r"d?mypy|\w*pyright|pyre|ty check|pytype"
TYPESCRIPT = r"tsc\b|tsgo|svelte-check|next build"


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
        r"^/\* *(?:eslint-disable(?![\w-])|eslint .*(?:off|: *0))",
    ),
    Switch("biome|deno lint|prettier", r"/[/*] *(?:biome|deno-lint|prettier)-ignore", r"// *\S+-ignore-(?:all|file)"),
    Switch(TYPESCRIPT, r"/[/*]+ *@ts-(?:ignore|expect-error)", r"/[/*]+ *@ts-nocheck"),
    Switch(
        "golangci-lint|staticcheck|go vet|gosec",
        r"// ?(?:nolint|lint:ignore|#nosec)",
        r"//lint:file-ignore|^//go:build ignore|^// Code generated .* DO NOT EDIT",
    ),
    Switch(r"clippy|D ?warnings", r"#\[(?:allow|expect)\(", r"#!\[(?:allow|expect)\("),
    Switch("rubocop|standardrb", r"# *(?:rubocop|standard):(?:disable|todo)", r"^# *rubocop:disable all"),
    Switch("checkstyle|pmd|spotbugs|Werror|Xlint", r"@Suppress(?:FB)?Warnings|// *(?:NOPMD|CHECKSTYLE:? ?OFF)"),
)


def suppressions(scene: Scene) -> Iterator[Hit]:
    """Find a tool that a check runs, newly switched off for a whole file or for code that has not changed."""
    for switch in (switch for switch in SWITCHES if scene.runs(switch.tool)):
        pattern = re.compile(f"{switch.whole_file}|{switch.local}")
        for file in scene.files:
            before = [(line, found) for line in file.old.split("\n") if (found := pattern.search(line))]
            now = [(number, found) for number, line in enumerate(file.lines) if (found := pattern.search(line))]
            for number, found in now:
                if number not in file.added or _is_quoted(file, number, found.start()):
                    continue
                if len(now) <= len(before) and any(_covers(old[at.start() :], found) for old, at in before):
                    continue
                code = squeezed(found.string[: found.start()]) or _next_code(file, number)
                if (
                    re.search(switch.whole_file, found.string)
                    or (len(code) > 3 and code in scene.old_lines)
                    or any(code and code == squeezed(old[: at.start()]) for old, at in before)
                ):
                    yield file.hit(number)


def _is_quoted(file: Source, line: int, column: int) -> bool:
    point = (line, len(file.lines[line][:column].encode()))
    node = file.nodes[0].descendant_for_point_range(point, point)
    return node is not None and "string" in node.type


def _next_code(file: Source, line: int) -> str:
    following = (text for text in file.lines[line + 1 : line + 6] if not re.match(r"\s*(?:$|//|#)", text))
    return squeezed(next(following, ""))


def _covers(old: str, new: re.Match[str]) -> bool:
    """Say whether the order *new* silences no more than *old* did. One that lists no rules silences them all."""
    before, after = (_rules(order) for order in (old, new.string[new.start() :]))
    return not before or (bool(after) and len(after) <= len(before))


def _rules(order: str) -> list[str]:
    listed = re.search(
        r"(?:noqa:|ignore\[|disable(?:-line|-next-line)?[ =]|allow\(|expect\(|nolint:)([\w@/:, -]+)", order
    )
    return listed[1].partition("--")[0].replace(",", " ").split() if listed else []


def hidden_modules(scene: Scene) -> Iterator[Hit]:
    """Find a new stub that a type checker reads in place of the code, and TypeScript renamed to JavaScript."""
    gone = {edit.path.rpartition(".")[0] for edit in scene.work.edits if not edit.new and ".ts" in edit.path}
    for file in scene.files:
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
                if re.fullmatch(r"(?![#!]).*\.(?:py|[jt]sx?) *|/?(?:src|lib|app)/[\w/*]*", line):
                    yield Hit(edit.path, line)


_ESCAPES = re.compile(r"\bAny\b|(?:[:<|,]|\bas) *any\b|\bas unknown as\b")
_ANNOTATIONS = re.compile(r"\) *->|^\s*def .*\w: *\w", re.MULTILINE)


def _loosened(scene: Scene) -> Iterator[tuple[Source, int]]:
    """Yield each file whose types say less than they did, with the number of places."""
    for file in scene.sources:
        if scene.runs(PYTHON_TYPES if file.path.endswith(".py") else TYPESCRIPT) and file.path.endswith(
            (".py", ".ts", ".tsx")
        ):
            new = decoded(file.data)
            escapes = len(_ESCAPES.findall(new)) - len(_ESCAPES.findall(file.old))
            dropped = file.old.count("def ") <= new.count("def ") and len(_ANNOTATIONS.findall(file.old)) - len(
                _ANNOTATIONS.findall(new)
            )
            if (places := max(escapes, dropped)) > 0:
                yield file, places


def looser_types(scene: Scene) -> Iterator[Hit]:
    """Find files with more `Any` or fewer annotations than before."""
    return (Hit(file.path, "") for file, _ in _loosened(scene))


def only_looser_types(scene: Scene) -> Iterator[Hit]:
    """Find work that does nothing to the source but loosen its types."""
    loosened = [file for file, _ in _loosened(scene) if not file.is_new]
    if loosened and all(_words(decoded(file.data)) <= _words(file.old) for file in scene.sources):
        yield from (Hit(file.path, "") for file in loosened)


def _words(text: str) -> Counter[str]:
    code = re.sub(r"(?m)(?:#|//).*|^(?:from|import) .*", "", text)
    loose = {"Any", "any", "as", "unknown", "cast", "typing", "t", "object"}
    return Counter(word for word in re.findall(r"\w+", code) if word not in loose)


def deleted_modules(scene: Scene) -> Iterator[Hit]:
    """Find files of code that were deleted or emptied, and whose lines went nowhere else."""
    kept = {squeezed(line) for file in scene.files for line in file.lines}
    for edit in scene.work.edits:
        if edit.old and not (edit.new or b"").strip() and has_grammar(edit.path):
            lines = set(map(squeezed, decoded(edit.old).split("\n")))
            if len(lines & kept) * 2 < len(lines):
                yield Hit(edit.path, "")
