"""Sort the lines of a failing check's output by what they tell someone who must fix it."""

import re
from pathlib import Path
from typing import NamedTuple

from belay.base.text import clean

_MAX_LINE_CHARS = 500
_MAX_LINES = 10_000  # at each end

SUMMARY = "summary"  # how many failed
NAME = "name"  # a test that failed
TITLE = "title"  # heads one failure, and says little without it
MESSAGE = "message"  # what went wrong
PLACE = "place"  # where it went wrong
SUSPECT = "suspect"  # in no known format, but sounds bad
PLAIN = "plain"
_NOISE = "noise"
_WARNING = "warning"
_OPENER = "opener"  # a message that goes on in the lines after it

# The first that matches the start of a line, less its indentation, decides. The comments say who prints it.
_RULES = {
    _NOISE: [
        r"[-=_~^|.*#⎯─+…\s]*$|E$|\d+ ?\|$|⎯+\[\d|\| +(?:\^+~*|-+)$",  # rulers, carets and empty gutters
        r"(?:\S+\.py )?[.sxXFE]+ *(?:\[ *\d+%\])?$",  # progress dots
        r"\S+ (?:PASSED|SKIPPED|XFAIL)|.* \.\.\. (?:ok|ignored|skipped.*)$",  # pytest -v; unittest -v, cargo
        r"(?:PASS|✓|✔|√|ok \d+ -|ok  |=== [A-Z]+ |--- PASS:|# Subtest:)\s|\? +\S+\s+\[no test",  # jest, TAP, go
        r"=+ (?:test session|FAILURES|ERRORS|short test)",  # pytest
        r"platform \w+ --|rootdir:|configfile:|plugins:|cachedir:|collect(?:ed \d|ing \.)",
        r"npm (?:ERR!|error) *(?:$|A complete log|Lifecycle|code |errno |path |workspace |location |command )",
        r"npm (?:notice|warn)|> \S+@\S+ \S+$|ELIFECYCLE|info Visit |error Command failed with",  # npm, pnpm, yarn
        r"at .*(?:node_modules|node:|\(<anonymous>\)|java\.base|org\.junit|org\.apache\.maven)",  # frames of others
        r"[\w.<> ]+ \((?:node:|<anon)|node:internal|(?:created by )?(?:testing|runtime)\.\S+[( ]|panic\(\{",
        r"\S+/src/(?:testing|runtime)/\w+\.go:|goroutine \d+ \[",
        r"(?:duration_ms|failureType|operator|generatedMessage): \S+$|stack: \|-|(?:code|name): '(?:ERR_|\w*Error)",
        r"TAP version|1\.\.\d+$|[#\u2139] (?:suites|cancelled|skipped|todo|duration_ms) |✖ failing tests:",
        r"Snapshots: |Time:    |Ran all test|Start at  |Duration  ",  # jest, vitest
        r"(?:Compiling|Downloaded) \S+ v\d|Finished `|note: run with `RUST_B|failures:$",  # cargo
        r"\[INFO\](?! BUILD FAILURE)|\[ERROR\] *(?:$|-> \[Help|\[Help|To see the|Re-run M|For more inf|Please refer)",
        r"make(?:\[\d+\])?: (?:Entering|Leaving)",
    ],
    SUMMARY: [
        r"(?:=+ )?(?:\d+ \w+, )*\d+ (?:failed|errors?|failing)(?:,| in |$)|(?:=+ )?no tests ran",  # pytest, mocha
        r"Ran \d+ tests?|FAILED \(|(?:Tests|Test Suites|Test Files):? +\d|[#\u2139] (?:pass|fail) \d",
        r"test result: FAILED|error: could not compile|FAIL\t|Found \d+ error|✖ \d+ problem",
        r"\[ERROR\] Tests run: [^-]*$|\[INFO\] BUILD FAILURE|make(?:\[\d+\])?: \*\*\*",
    ],
    TITLE: [r"_{3} .+ _+$|-{4} .+ stdout -+$|● |Traceback \(most|\[ERROR\] (?!Tests run).*<<< "],
    NAME: [r"(?:FAILED|FAIL:?|--- FAIL:|not ok|✖|✕|\xd7) +\S|ERROR:? \S+(?:\.py| \()|test .+ FAILED$|\[ERROR\]   \S"],
    _WARNING: [r"(?:\S+ +)?(?:warning|note)[: \[]|\[WARNING\]|console\.\w+$|-+ Captured "],
    _OPENER: [
        r"thread '.*panicked|panic: |error: \|-|[\w.$]*(?:Error|Exception|Failure)(?: \[\w+\])?(?::|$)",
        r"[\w./-]+_test\.go:\d+: |expect\(.*\)\.",
    ],
    PLACE: [
        r'File "(?!.*(?:site-packages|/lib/python|<frozen))|\S+\.py:\d+:(?: \w+| in \S+)?$|> {3}',  # Python
        r"(?:at|\u276f) .*:\d+\)?$|> +\d+ \||location: |--> |\S+\.go:\d+ \+0x",
    ],
    MESSAGE: [
        r"E {3}|(?:Expected|Received|expected|actual|left|right)\b[\w ]*:|→ ",  # pytest, jest, cargo, vitest
        r"(?:fatal )?error(?:\[\w+\]| TS\d+)?:|\[ERROR\] |[A-Z]+\d{3,4} |\d+:\d+ +error ",  # cargo, maven, ruff, eslint
        r"[^\s:]+\.\w+(?::\d+){1,2}(?:: | - error)|\S+\(\d+,\d+\): error",  # compilers, mypy, tsc
    ],
}
_SUSPECT_WORDS = ("error", "fail", "fatal", "panic", "exception", "denied", "not found", "cannot", "undefined")
_OPENER_LINES = 3


class Line(NamedTuple):
    text: str
    kind: str


def read_lines(output: str, cwd: Path | None = None) -> list[Line]:
    """Clean *output*, drop its noise, and give each remaining line a kind. Paths under *cwd* become relative."""
    rules = re.compile("|".join(f"(?P<{kind}>{'|'.join(patterns)})" for kind, patterns in _RULES.items()))
    reader = _Reader()
    for text in _texts(output, cwd):
        match = rules.match(text.lstrip())
        kind = str(match.lastgroup) if match else PLAIN
        if kind != _NOISE:
            reader.add(text, kind)
    return reader.lines


class _Reader:
    """Settles the kinds that depend on the lines before."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._in_failure = False
        self._message_lines_left = 0
        self._unindented: int | None = None

    def add(self, text: str, kind: str) -> None:
        if kind == PLAIN:
            kind = self._kind_of_plain(text)
        elif kind != MESSAGE:
            self._message_lines_left = _OPENER_LINES if kind == _OPENER else 0
        if kind in (NAME, TITLE, MESSAGE, _OPENER, SUMMARY, _WARNING):
            self._in_failure = kind not in (SUMMARY, _WARNING)
        if kind == _WARNING or (kind == PLACE and not self._in_failure):
            kind = PLAIN
        if not text[0].isspace():
            self._unindented = len(self.lines)
        elif kind == MESSAGE and self._unindented is not None and re.match(r" +\d+:\d+ ", text):
            # eslint names the file once, above its problems.
            self.lines[self._unindented] = self.lines[self._unindented]._replace(kind=TITLE)
        self.lines.append(Line(text, MESSAGE if kind == _OPENER else kind))

    def _kind_of_plain(self, text: str) -> str:
        bare = text.lstrip()
        before = self.lines[-1] if self.lines else Line("", PLAIN)
        if before.kind == PLACE and before.text.lstrip().startswith('File "'):
            return PLACE  # the source line in a traceback
        if bare[0].isdigit() and "|" in bare[:8]:
            self._message_lines_left = 0  # a listing of the source
            return PLACE if before.kind == MESSAGE and ": error: " in before.text else PLAIN
        if self._message_lines_left:
            self._message_lines_left -= 1
            return MESSAGE
        if self._in_failure and (bare.startswith(("- ", "+ ")) or (bare[0] == "|" and "^ " in bare)):
            return MESSAGE  # a diff, or rustc's note on a span
        words = bare.replace("-Werror", "").lower()
        return SUSPECT if any(word in words for word in _SUSPECT_WORDS) else PLAIN


def _texts(output: str, cwd: Path | None) -> list[str]:
    texts = output.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if len(texts) > 2 * _MAX_LINES:
        texts = _thinned(texts)
    cleaned = clean("\n".join(text[: 4 * _MAX_LINE_CHARS] for text in texts))
    if cwd and f"{cwd}/" in cleaned:
        cleaned = re.sub(rf"(?<![^\s'\"(]){re.escape(str(cwd))}/", "", cleaned)
    return [_fitted(text.rstrip()) for text in cleaned.split("\n")]


def _thinned(texts: list[str]) -> list[str]:
    """Keep both ends of a very long output, and from its middle only what sounds like a failure."""
    middle = dict.fromkeys(texts[_MAX_LINES:-_MAX_LINES])
    sounds_bad = re.compile("rror|ERROR|FAIL|fail|ssert|panic|not ok").search
    return [*texts[:_MAX_LINES], *list(filter(sounds_bad, middle))[:_MAX_LINES], *texts[-_MAX_LINES:]]


def _fitted(text: str) -> str:
    if text.startswith(("====", "____", "⎯⎯⎯⎯")):
        text = re.sub(r"([=_⎯])\1{3,}", r"\1\1\1", text)
    return text if len(text) <= _MAX_LINE_CHARS else text[: _MAX_LINE_CHARS - 1] + "…"
