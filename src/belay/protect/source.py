"""The parts of the program's own files that belong to a check: doctests, and comments that turn a linter off."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

IGNORE_FILE = r"\.(?:git)?ignore"
_PY, _JS = r"\.pyi?", r"\.(?:[cm]?[jt]sx?|vue|svelte)"
_TYPE_IGNORE = r"^# *type: *ignore.*"


def _python_examples(text: str) -> Iterator[str]:
    example = r"""(?m)^[ \t]*>>> (.*(?:\n[ \t]*\.\.\.(?: .*)?$)*)((?:\n(?![ \t]*(?:>>>|$|\"""|'''|```)).*)*)"""
    for code, output in re.findall(example, re.sub(r"(?m)(?<=\S)(\"\"\"|''')$", r"\n\1", text)):
        code = re.sub(r"(?m)^[ \t]*\.\.\. ?", "", code)
        directives = "".join(re.findall(r"# *doctest:(.*)", code))
        for statement in _statements(code):
            if not statement.startswith(("import ", "from ")):
                yield " ".join(f">>> {statement} {directives} {output}".split())


def _statements(code: str) -> list[str]:
    """Spell the code in one way, whatever its layout."""
    import ast

    try:
        with warnings.catch_warnings(action="ignore"):
            return [ast.unparse(statement) for statement in ast.parse(code).body]
    except (SyntaxError, ValueError, RecursionError):
        return [code]


def _rust_examples(text: str) -> Iterator[str]:
    comments = "\n".join(re.findall(r"(?m)^[ \t]*//[/!] ?(.*)", text))
    for attributes, code in re.findall(r"(?ms)^```(.*?)\n(.*?)^```", comments):
        if re.fullmatch(r"(?:rust|should_panic|edition\d+|[, ])*", attributes):
            lines = (" ".join(line.split()) for line in code.splitlines())
            prefix = "should_panic: " if "should_panic" in attributes else ""
            yield from (prefix + line for line in lines if not re.match(r"$|//|(?:# )?use ", line))


class Tool(NamedTuple):
    """A tool is in use if *command* is found in what the checks run. It reads the files that end in *files*."""

    command: str
    files: str
    off_switch: str = "(?!)"
    examples: Callable[[str], Iterable[str]] = lambda text: ()
    obeys_ignore_files: bool = False


TOOLS = {
    "ruff or flake8": Tool(
        r"\b(?:ruff(?! format)|flake8)\b", _PY, r"^# *(?:ruff|flake8) *[:=] *(?i:noqa).*", obeys_ignore_files=True
    ),
    "mypy": Tool(r"\bmypy\b", _PY, rf"{_TYPE_IGNORE}|^# *mypy: *(?:ignore|disable|allow|no).*"),
    "pyright": Tool(r"pyright\b", _PY, rf"{_TYPE_IGNORE}|^# *pyright: *(?:basic|.*= *(?:false|none)).*"),
    "pylint": Tool(r"\bpylint\b", _PY, r"^# *pylint: *(?:skip-file|disable *=).*"),
    "eslint": Tool(r"\b(?:eslint|oxlint|xo|next lint)\b", _JS, r"^/\* *eslint-disable\s(?![\s\S]*eslint-enable).*"),
    "biome": Tool(r"\bbiome\b", _JS, r"^// *biome-ignore-all.*", obeys_ignore_files=True),
    "tsc": Tool(r"\btsc\b", _JS, r"^// *@ts-nocheck"),
    "a Go linter": Tool(r"golangci-lint|staticcheck", r"\.go", r"^// ?nolint.*(?=\npackage )|^//lint:file-ignore.*"),
    "clippy": Tool(r"\bclippy\b", r"\.rs", r"^#!\[allow\([^]]*]"),
    "doctest": Tool(r"doctest-modules|-m doctest\b.*\.py", _PY, examples=_python_examples),
    "doctest in text": Tool(
        r"doctest-glob|doctest\b.*\.(?:md|rst|txt)", r"\.(?:md|rst|txt)", examples=_python_examples
    ),
    "rustdoc": Tool(r"cargo test(?!.*--(?:lib|bins?|tests?|all-targets)\b)", r"\.rs", examples=_rust_examples),
}


def tools_in(commands: str) -> list[str]:
    return [name for name, tool in TOOLS.items() if re.search(tool.command, commands)]


def files_read_by(tools: list[str]) -> str:
    """Return a pattern for the names of the files that *tools* read."""
    endings = [TOOLS[name].files + f"|{IGNORE_FILE}" * TOOLS[name].obeys_ignore_files for name in tools]
    return f".*(?:{'|'.join(endings) or '(?!)'})"


def linted_unless_ignored(tools: list[str]) -> str:
    """Return a pattern for the files that an ignore file could hide from *tools*."""
    return files_read_by([name for name in tools if TOOLS[name].obeys_ignore_files])


def losses(edits: dict[str, tuple[str, str]], tools: list[str]) -> Iterator[tuple[str, str]]:
    """Yield a path and what was weakened there, given old and new texts. A doctest may move between the files."""
    for name in tools:
        tool = TOOLS[name]
        read = {path: edit for path, edit in edits.items() if re.search(f"{tool.files}$", path)}
        remaining = Counter(example for _, new in read.values() for example in tool.examples(new))
        for path, (old, new) in read.items():
            before, after = (re.findall(tool.off_switch, text, re.MULTILINE) for text in (old, new))
            if old and (gained := [line for line in after if not any(_covers(other, line) for other in before)]):
                yield path, f"`{gained[0]}` silences {name} for the whole file"
            examples = Counter(tool.examples(old))
            if lost := examples - remaining:
                yield path, f"a doctest was changed or removed: {next(iter(lost))}"
            remaining -= examples


def _covers(old: str, new: str) -> bool:
    """Say whether *new* is *old* again, perhaps with fewer rules in its list. With no list, it means them all."""
    before, after = (re.findall(r"[\w@/-]+", line.replace("::", "/").strip("/* ")) for line in (old, new))
    may_go = old.count(",")  # all of the list but one
    return set(after) <= set(before) and len(before) - len(after) <= may_go
