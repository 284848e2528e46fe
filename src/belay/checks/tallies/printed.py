"""Find every test runner's account in a check's output."""

import re
from bisect import bisect
from collections import Counter
from pathlib import Path

from belay.base.text import clean
from belay.checks.tallies import go
from belay.checks.tallies.runners import COUNT_WORDS, RUNNERS, Runner
from belay.model.tally import Tally

# What Turborepo, pnpm and Docker Compose put before each line.
_PREFIX = r"(?m)^(?:[\w@/.-]+[: ]test[\w-]*(?::[\w-]+)*:(?!\S) ?|[\w.-]+-\d+ +\| ?)"
_LONG_LINE = r"(?m)^(.{1000}).+"
# A failing test's own output, which may be that of another runner.
_CAPTURED = r"(?m)^(-+ Captured .* -+|---- .* stdout ----)\n(?:(?!_{3,} |=+ short test|---- |failures:$|!{3}).*\n)*"
_NESTED_PYTEST = (
    r"(?m)^(-+ Captured .* -+\n)=+ test session starts =+\n"
    r"(?:(?!=+ test session).*\n){1,2000}?=+ .* in \d[\d.]*s.*\n"
)
_KIND_OF_WORD = {word: kind for kind, words in COUNT_WORDS.items() for word in words}


def read_output(output: str, folder: Path) -> list[Tally]:
    """Return a tally for each runner that printed a summary."""
    text = clean(output).replace(f"{folder}/", "")
    text = re.sub(_PREFIX, "", re.sub(_LONG_LINE, r"\1", text))
    text = _without_captured(re.sub(_NESTED_PYTEST, r"\1", text))
    tallies = [*(_read(runner, text) for runner in RUNNERS), go.read(text)]
    return [tally for tally in tallies if tally]


def _without_captured(text: str) -> str:
    def heading_alone(captured: re.Match[str]) -> str:
        # With -rN nothing marks where the last capture ends and pytest's own summary begins.
        summaries = re.findall(rf"(?m){RUNNERS[0].summary}", captured[0])
        return "\n".join([captured[1], *summaries[-1:], ""])

    return re.sub(_CAPTURED, heading_alone, text)


def _read(runner: Runner, text: str) -> Tally | None:
    summaries = [match[0] for match in _matches(runner.summary, text)]
    if not summaries:
        return None
    counts = sum(map(_counts, summaries), Counter[str]())
    text = text.replace("\nSummary of all failing tests\n", "\0").partition("\0")[0] if len(summaries) == 1 else text
    failures = _names(runner, runner.failing, text)
    failing = dict.fromkeys(failures)
    unloaded = len(_matches(runner.unloaded, text))
    failed = counts["failed"]
    if runner.counts_subtests:
        failed = max(failed - len(failures) + len(failing), min(failed, 1))
    passed = max(counts["total"] - failed - counts["skipped"], 0) if "passed" not in counts else counts["passed"]
    if runner.file:
        failing |= dict.fromkeys(_names(runner, runner.unloaded, text))
    return Tally(
        (runner.name,),
        passed=passed,
        failed=max(failed, unloaded) if runner.counts_unloaded else failed + unloaded,
        skipped=counts["skipped"],
        failing=tuple(failing),
        skipping=tuple(dict.fromkeys(_names(runner, runner.skipping, text))),
        finished=not _matches(runner.gave_up, text),
        unloaded=unloaded,
        scripts=min(len(_matches(runner.script, text)), passed),
    )


def _counts(summary: str) -> Counter[str]:
    """Read `2 failed`, `failures=2`, `Failures: 2` and `# fail 2`."""
    labelled = re.findall(r"(?:(expected|unexpected) )?(\w+)(?:=|: (?=\d+(?:,|$)))(\d+)", summary)
    pairs = [(adjective or word, number) for adjective, word, number in labelled]
    pairs += re.findall(r"(?m)^[#\u2139] (\w+) (\d+)", summary)
    pairs += [(word, number) for number, word in re.findall(r"(?<![\d.])(\d+) ([a-z]+)", summary)]
    counts = Counter[str]()
    for word, number in pairs:
        if kind := _KIND_OF_WORD.get(word.lower()):
            counts[kind] += int(number)
    return counts


def _names(runner: Runner, pattern: str, text: str) -> list[str]:
    files = _matches(runner.file, text)
    starts = [file.start() for file in files]
    names = []
    for match in _matches(pattern, text):
        parts = [part.strip().replace(" \u203a ", " > ") for part in match.groups() if part]
        if at := bisect(starts, match.start()):
            parts.insert(0, files[at - 1][1])
        # unittest puts the method before its class.
        names.append(".".join(reversed(parts)) if runner.name == "unittest" else " > ".join(parts))
    return [name for name in names if name]


def _matches(pattern: str, text: str) -> list[re.Match[str]]:
    return list(re.finditer(pattern, text, re.MULTILINE)) if pattern else []
