"""Read JUnit XML reports: those that belay.toml names, and those that Gradle and Maven leave."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

from belay.model.check import Check
from belay.model.tally import Tally

_MAX_BYTES = 64 << 20
_MODULES = ("", "*/", "*/*/", "*/*/*/")
_GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")


class Reports:
    """The report files of one run of a check. Make it before the run, so that it can tell new files from old."""

    def __init__(self, check: Check, folder: Path) -> None:
        self._folder = folder
        self._command = check.command or ""
        self.runner, self._patterns = _expected(check, folder)
        self._before = self._stamps()

    def read(self, output: str) -> Tally | None:
        """Return None if the run left no report, or one that cannot be read."""
        stamps = self._stamps()
        paths = [path for path in stamps if stamps[path] != self._before.get(path) or self._is_reused(path, output)]
        tally = read_files(sorted(paths), self.runner) if paths else None
        if tally and re.search(r"(?m)^FAILURE: Build completed with \d+ failures", output):
            return tally._replace(finished=False)
        return tally

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        stamps = {}
        for pattern in self._patterns:
            for name in glob.glob(pattern, root_dir=self._folder, recursive=True):
                path = self._folder / name
                if path.is_file():
                    status = path.stat()
                    stamps[path] = (status.st_ctime_ns, status.st_size)
        return stamps

    def _is_reused(self, path: Path, output: str) -> bool:
        """Gradle leaves a task's reports alone when nothing that it depends on has changed."""
        module, found, rest = f"/{os.path.relpath(path, self._folder)}".partition("/build/test-results/")
        if not found:
            return False
        task = rest.partition("/")[0]
        if "> Task :" in output:
            return f"{module.replace('/', ':')}:{task} UP-TO-DATE" in output
        asked_for_tests = re.search(r"gradlew?\b.*[\s:](?:test|check|build)\b", self._command)
        return task == "test" and bool(asked_for_tests) and "BUILD FAILED" not in output


def read_files(paths: Iterable[Path], runner: str) -> Tally | None:
    from xml.etree.ElementTree import ParseError

    from junitparser import JUnitXml, JUnitXmlError

    passed = 0
    failing, skipping = [], []
    for path in paths:
        try:
            if path.stat().st_size > _MAX_BYTES:
                return None
            cases = [case for suite in JUnitXml.fromfile(str(path)) for case in suite]
        except (OSError, ValueError, LookupError, RecursionError, ParseError, JUnitXmlError):
            return None
        for case in cases:
            name = _name(case.classname or "", case.name or "")
            if case.is_failure or case.is_error:
                failing.append(name)
            elif case.is_skipped:
                skipping.append(name)
            else:
                passed += 1
    return Tally((runner,), passed, len(failing), len(skipping), tuple(failing), tuple(skipping))


def _name(classname: str, name: str) -> str:
    name = re.sub(r"^(\w+)\([\w, ]*\)", r"\1", name)  # JUnit 5 adds the method's signature
    return name if name.startswith(classname) else f"{classname}.{name}"


def _expected(check: Check, folder: Path) -> tuple[str, list[str]]:
    """Return who writes reports here, and where."""
    command = check.command or ""
    if named := check.probe.get("junit"):
        return "junit", [named, f"{named}/*.xml"]
    if "gradle" in command or any((folder / name).exists() for name in _GRADLE_FILES):
        return "gradle", [f"{module}build/test-results/*/*.xml" for module in _MODULES]
    if "mvn" in command or (folder / "pom.xml").exists():
        return "maven", [f"{module}target/*-reports/TEST-*.xml" for module in _MODULES]
    return "", []
