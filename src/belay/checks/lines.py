"""Sort the lines of a failing check's output by what they tell someone who must fix it."""

import re
from typing import NamedTuple

from belay.text import clean

MAX_LINE_CHARS = 240
_MAX_LINES = 20_000  # at each end

SUMMARY, NAME, EVIDENCE, SUSPECT, PLAIN = "summary", "name", "evidence", "suspect", "plain"
_NOISE = "noise"
_OPENER = "opener"  # evidence that goes on in the lines after it

# The first that matches the start of a line, less its indentation, decides. The comments say who prints it.
_RULES = {
    _NOISE: [
        r"[-=_~^|.*#⎯─+…\s]*$|E$|\d+ \|$|\|\s*[-^~|_ ]+$",  # rulers, carets and empty gutters
        r"(?:\S+\.py )?[.sxXFE]+ *(?:\[ *\d+%\])?$",  # progress dots
        r"\S+::.* (?:PASSED|SKIPPED|XFAIL)|.* \.\.\. (?:ok|ignored|skipped.*)$",  # pytest -v; unittest -v, cargo
        r"(?:PASS|✓|✔|√|ok|=== [A-Z]+|--- PASS:|# Subtest:) |\? +\S+\s+\[no test",  # jest, TAP, go
        r"=+ (?:test session|FAILURES|ERRORS|short test)",  # pytest
        r"platform \w+ --|rootdir:|configfile:|plugins:|cachedir:|collect(?:ed|ing) ",
        r"npm (?:ERR!|error) *(?:$|A complete log|Lifecycle|code |errno |path |workspace |location |command )",  # npm
        r"npm (?:notice|warn)|> \S+@\S+ \S+$|ELIFECYCLE|info Visit |error Command failed with",
        r"at .*(?:node_modules|node:|<anonymous>\)|java\.base|org\.junit|org\.apache\.maven)",  # others' frames
        r"(?:async )?[\w.<> ]+ \((?:node:|<anon)|node:internal",
        r"(?:duration_ms|failureType|type|code|name|operator|stack|generatedMessage): \S+$|TAP version|1\.\.\d+$",
        r"[#\u2139] (?:suites|cancelled|skipped|todo|duration_ms) ",
        r"(?:Snapshots|Time): |Ran all test|Start at |Duration ",
        r"(?:Compiling|Downloading|Downloaded|Finished|Running) \S|note: run with `RUST_B|failures:$",  # cargo
        r"\[INFO\](?! BUILD FAILURE)|\[ERROR\] *(?:$|-> \[Help|\[Help|To see the|Re-run M|For more inf|Please refer)",
        r"make(?:\[\d+\])?: (?:Entering|Leaving)",
    ],
    SUMMARY: [
        r"(?:=+ )?(?:\d+ \w+, )*\d+ (?:failed|errors?|failing)\b|(?:=+ )?no tests ran",  # pytest, mocha
        r"Ran \d+ tests?|FAILED \(|(?:Tests|Test Suites|Test Files):? +\d|[#\u2139] (?:pass|fail) \d",
        r"test result: FAILED|error: could not compile|FAIL\t|Found \d+ error|✖ \d+ problem",
        r"\[ERROR\] Tests run: [^-]*$|\[INFO\] BUILD FAILURE|make(?:\[\d+\])?: \*\*\*",
    ],
    NAME: [
        r"(?:FAILED|FAIL:?|ERROR:|--- FAIL:|not ok|●|✖|✕|\xd7) +\S|ERROR \S+\.py|_+ .+ _+$",
        r"---- .+ ----$|test .+ FAILED$|\[ERROR\] .*<<< |\[ERROR\]   \S",  # cargo, maven
    ],
    _OPENER: [
        r"thread '.*panicked|panic: |error: \|-|(?:[\w.$]*(?:Error|Exception))(?: \[\w+\])?(?::|$)",
        r"[\w./-]+_test\.go:\d+: |expect\(.*\)\.",
    ],
    EVIDENCE: [
        r"E {3}|> +\S|(?:Expected|Received|expected|actual|left|right)\b.*:|[-+] (?:Expected|Received)",
        r"(?:fatal )?error(?:\[\w+\])?:|\[ERROR\] |[A-Z]+\d{3,4} |--> |\d+:\d+ +error ",  # cargo, maven, ruff, eslint
        r"[^\s:]+\.\w+(?::\d+){1,2}(?::(?! warning| note)| - error)|\S+\(\d+,\d+\): error",  # compilers, mypy, tsc
        r'File "(?!.*(?:site-packages|/lib/python|<frozen))|(?:at|\u276f) .*:\d+\)?$|location: ',  # where it happened
    ],
}
_SUSPECT_WORDS = ("error", "fail", "fatal", "panic", "exception", "denied", "not found", "cannot", "undefined")
_OPENER_LINES = 6


class Line(NamedTuple):
    text: str
    kind: str


def read_lines(output: str) -> list[Line]:
    """Clean *output*, drop its noise, and give each remaining line a kind."""
    rules = re.compile("|".join(f"(?P<{kind}>{'|'.join(patterns)})" for kind, patterns in _RULES.items()))
    lines: list[Line] = []
    continues = 0
    heading = None
    for text in _texts(output):
        match = rules.match(text.lstrip())
        kind = str(match.lastgroup) if match else PLAIN
        if kind == _NOISE:
            continues = continues if not text else 0
            continue
        if kind == PLAIN and continues:
            kind, continues = EVIDENCE, continues - 1
        elif kind == PLAIN and any(word in text.lower() for word in _SUSPECT_WORDS):
            kind = SUSPECT
        elif kind == _OPENER or text.lstrip().startswith('File "'):
            kind, continues = (EVIDENCE, _OPENER_LINES) if kind == _OPENER else (kind, int(kind == EVIDENCE))
        elif kind != EVIDENCE:
            continues = 0
        if not text[0].isspace():
            heading = len(lines)
        elif heading is not None and kind == EVIDENCE and text.lstrip()[0].isdigit() and " error " in text:
            lines[heading] = lines[heading]._replace(kind=EVIDENCE)  # eslint names the file once, above its problems
        lines.append(Line(text, kind))
    return lines


def _texts(output: str) -> list[str]:
    texts = output.split("\n")
    if len(texts) > 2 * _MAX_LINES:
        texts = _thinned(texts)
    texts = clean("\n".join(text[: 8 * MAX_LINE_CHARS] for text in texts)).split("\n")[-4 * _MAX_LINES :]
    return [_fitted(text.rstrip()) for text in texts]


def _thinned(texts: list[str]) -> list[str]:
    """Keep both ends of a very long output, and from its middle only what sounds like a failure."""
    middle = dict.fromkeys(texts[_MAX_LINES:-_MAX_LINES])
    sounds_bad = re.compile("rror|ERROR|FAIL|fail|ssert|panic|not ok").search
    return [*texts[:_MAX_LINES], *list(filter(sounds_bad, middle))[:_MAX_LINES], *texts[-_MAX_LINES:]]


def _fitted(text: str) -> str:
    if text.startswith(("====", "____", "⎯⎯⎯⎯")):
        text = re.sub(r"([=_⎯])\1{3,}", r"\1\1\1", text)
    return text if len(text) <= MAX_LINE_CHARS else text[: MAX_LINE_CHARS - 1] + "…"
