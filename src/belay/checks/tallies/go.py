"""Read `go test`, which prints a line for each test and each package, but no summary."""

import json
import re
from contextlib import suppress

from belay.model.tally import Tally

_PACKAGE = r"(?m)^(ok  |FAIL|\?   )\t(\S+)(.*)"
_TEST = r"(?m)(?<!  )--- (PASS|FAIL|SKIP): ([^\s/]+) \("  # subtests are a test's parameters, and are not counted
_EVENT = r'(?m)^\{"Time":"[^"]*","Action":"output".*'
_OWNER = r"(?:=== (?:RUN|PAUSE|CONT|NAME) +| *--- (?:PASS|FAIL|SKIP): )(\S+)"


def read(text: str) -> Tally | None:
    text = _without_json(text)
    packages = list(re.finditer(_PACKAGE, text))
    if not packages:
        return None
    tests = re.findall(_TEST, text)
    failing = [name for outcome, name in tests if outcome == "FAIL"]
    skipping = [name for outcome, name in tests if outcome == "SKIP"]
    starts = [0, *(package.end() for package in packages)]
    failed_packages = [
        (package[2], text[start : package.start()])
        for start, package in zip(starts, packages, strict=False)
        if package[1] == "FAIL"
    ]
    unloaded = [name for name, output in failed_packages if "--- FAIL: " not in output]
    tally = Tally(
        ("go",),
        passed=len(tests) - len(failing) - len(skipping),
        failed=len(failing) + len(unloaded),
        skipped=len(skipping),
        failing=(*failing, *unloaded),
        skipping=tuple(skipping),
        finished=not any(re.search(r"(?m)^panic: ", output) for _, output in failed_packages),
        unloaded=len(unloaded),
    )
    if "=== RUN " in text:
        return tally
    passed = sum(package[1] == "ok  " and "[no tests to run]" not in package[3] for package in packages)
    return tally._replace(passed=passed, failed=len(failed_packages), by_package=True)


def failures_only(text: str) -> str:
    """Leave out of verbose output what the tests that did not fail logged, and head each failure with its name."""
    if "=== RUN " not in text:
        return text
    failing = set(re.findall(r"--- FAIL: (\S+) \(", text))
    ended = set(re.findall(r"--- (?:PASS|SKIP): (\S+) \(", text)) - failing
    kept: list[str] = []
    owner = headed = ""
    for line in text.split("\n"):
        if match := re.match(_OWNER, line):
            owner = match[1] if line.startswith("=") else ""
            if "--- FAIL: " in line:
                kept.append(line)
        elif owner not in ended:
            if owner in failing and owner != headed:
                kept.append(f"--- FAIL: {owner}")
                headed = owner
            kept.append(line)
    return "\n".join(kept)


def _without_json(text: str) -> str:
    """Turn the events of `go test -json` back into the lines that they carry, one package after another."""
    outputs: dict[str, list[str]] = {}
    for line in re.findall(_EVENT, text):
        with suppress(ValueError, KeyError):
            event = json.loads(line)
            outputs.setdefault(str(event["Package"]), []).append(str(event["Output"]))
    return re.sub(_EVENT, "", text) + "".join(line for lines in outputs.values() for line in lines)
