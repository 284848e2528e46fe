"""What one check runs and reads, found by following its command. Nothing is run."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from belay.protect.roles import Role
from belay.protect.tools import Tool, configures, tools_in
from belay.shell.command import Command
from belay.shell.unknown import known
from belay.tasks.trace import Trace, trace

_SETTINGS_FLAGS = {"-c", "--config", "--config-file", "--configuration", "--rcfile", "--cov-config", "--project"}
_SAYS_CHECK = (
    r"(?:^|[\W_])(?:(?:run)?tests?|checks?|verify|validate|lint|ci|spec|smoke|e2e|bench(?:marks?)?|perf|evals?"
    r"|speed|measure|score|grade|regression|acceptance|gradlew|mvnw|noxfile)(?:[\W_]|$)"
)
_SAYS_EXPECTED = r"expected|golden|baseline"
_FIXES = r"(?m)(?<!\S)(?:--fix|--write|--autocorrect)\b|\b(?:ruff format|black|isort|cargo fmt)\b(?!.*--(?:check|diff))"
# A tool takes further commands from these files: the tool, the files, and the lines that matter.
_PASSED_ON = (
    ("tox", ("tox.ini", "tox.toml"), r".+"),
    ("nox", ("noxfile.py",), r".+"),
    ("pre-commit", (".pre-commit-config.yaml",), r"id: .+"),
)
_PYTEST_FILES = ("pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
_VIEWERS = {"head", "tail", "tee", "cat"}
_FILTERS = {"grep", "awk", "sed", "cut", "tr", "jq"}
_MAX_TEXT_BYTES = 1 << 20


class Project(NamedTuple):
    """Where checks run. *texts* stand in for files, by absolute path, and None hides one."""

    root: Path
    env: Mapping[str, str]
    texts: Mapping[str, str | None] = {}

    def text(self, path: str) -> str:
        place = os.path.normpath(self.root / path)
        if place in self.texts:
            return self.texts[place] or ""
        if not os.path.isfile(place) or not os.access(place, os.R_OK):
            return ""
        with open(place, "rb") as file:
            return file.read(_MAX_TEXT_BYTES).decode(errors="replace")

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self.root)


class Reach(NamedTuple):
    """Paths are relative to the project."""

    trace: Trace
    commands: str  # one to a line, with those that a tool takes from its own files
    tools: tuple[Tool, ...]
    files: dict[str, Role]  # those that the check itself gives a role
    named: frozenset[str]  # whatever its words would be as paths

    @property
    def lints(self) -> bool:
        return any(tool.kind == "lint" for tool in self.tools)

    @property
    def runs_tests(self) -> bool:
        return any(tool.kind == "tests" for tool in self.tools)

    @property
    def rewrites_source(self) -> bool:
        return re.search(_FIXES, self.commands) is not None

    @property
    def test_lines(self) -> list[str]:
        """A shell line for each command that starts a test runner, with the wrapper that it has, such as `uv run`."""
        lines: dict[tuple[str, str], str] = {}
        for command in filter(_only_runs_tests, self.trace.commands):
            folder = command.scope.cwd
            code = shlex.join(command.argv) if "$" in command.source else command.source
            path = shlex.quote(f"{folder}/node_modules/.bin")
            lines.setdefault((folder, command.source), f'(cd {shlex.quote(folder)} && PATH={path}:"$PATH" && {code})')
        return list(lines.values())

    def reads(self, path: str) -> bool:
        """Say whether *path* is one of the check's scripts, or the settings of one of its tools."""
        return self.files.get(path) in ("script", "settings") or configures(path, self.tools)


def reach(command: str, folder: str, project: Project, *, runners: tuple[str, ...] = ()) -> Reach:
    """Follow *command* from *folder*. *runners* are those that were seen to run, however the command got to them."""
    found = trace(command, project.root / folder, env=project.env, texts=project.texts)
    found.files.update(dict.fromkeys(_modules(found, project), "program"))
    judge = _judge(found, _VIEWERS)
    files = dict(_handed_files(found, project))
    scripts = [path for path in found.files if _judges_the_work(path, found, judge, project)]
    files.update(dict.fromkeys(map(project.relative, scripts), "script"))
    files.update({project.relative(path): "tasks" for path, kind in found.files.items() if kind == "tasks"})
    programs = [project.text(path) for path in scripts if found.files[path] == "program"]
    commands = "\n".join([*(" ".join(each.argv) for each in found.commands), *runners])
    commands = _with_passed_on(commands, project)
    named = frozenset(project.relative(_place(each, word)) for each in found.commands for word in each.args)
    tools = tools_in("\n".join([commands, *programs]))
    return Reach(found, commands, tools, files, named)


def metric_scripts(command: str, project: Project) -> set[str]:
    """Return the scripts that work out a metric's number, as against a program whose time or output is measured."""
    found = reach(command, "", project)
    scripts = {path for path, role in found.files.items() if role == "script"}
    is_timed = re.search(r"\b(?:time|hyperfine|perf|valgrind)\s", command)
    judge = None if is_timed else _judge(found.trace, _VIEWERS | _FILTERS)
    return scripts | {project.relative(judge)} if judge else scripts


def _only_runs_tests(command: Command) -> bool:
    kinds = {tool.kind for tool in tools_in(" ".join(command.argv))}
    return kinds == {"tests"} and all(map(known, command.argv)) and not command.program.endswith("sh")


def _place(command: Command, word: str) -> str:
    """Return the absolute path that *word* would name, without a flag before it or a test's name after it."""
    path = word.rpartition("=")[2].partition("::")[0].removesuffix("...")
    return os.path.normpath(os.path.join(command.scope.cwd, path.replace("\0", "")))


def _judge(found: Trace, passed_over: set[str]) -> str | None:
    """Return the script or program that the last typed command runs, not counting the programs *passed_over*."""
    typed = [command for command in found.commands if not command.scope.file and command.program not in passed_over]
    last = (command for command in typed if command.source == typed[-1].source)
    places = (_place(command, word) for command in last for word in command.argv)
    return next((place for place in places if found.files.get(place) in ("script", "program")), None)


def _modules(found: Trace, project: Project) -> Iterator[str]:
    """Yield the project's files that are run as `python -m NAME`."""
    for command in found.commands:
        if command.program == "python" and (module := command.split("-m", stop=True).value("-m")):
            stem = _place(command, module.replace(".", "/"))
            yield from (path for path in (f"{stem}.py", f"{stem}/__main__.py") if project.text(path))


def _judges_the_work(path: str, found: Trace, judge: str | None, project: Project) -> bool:
    """Tell a program that judges the work from one that is the work, as `app.py` is in `python app.py`."""
    kind = found.files[path]
    if kind not in ("script", "program"):
        return False
    if re.search(_SAYS_CHECK, project.relative(path).lower()):
        return True
    its_own = "\n".join(" ".join(command.argv) for command in found.commands if command.scope.file == path)
    return kind == "script" and (path == judge or bool(tools_in(its_own)))


def _handed_files(found: Trace, project: Project) -> Iterator[tuple[str, Role]]:
    for command in found.commands:
        is_tool = bool(tools_in(" ".join([command.program, *command.args[:1]])))
        for before, word in pairwise(command.argv):
            path = project.relative(_place(command, word))
            if is_tool and not _SETTINGS_FLAGS.isdisjoint((before, word.partition("=")[0])):
                yield path, "settings"
            elif re.search(_SAYS_EXPECTED, path):
                yield path, "script"
            elif command.program == "pytest" and path.endswith(".py") and not command.has("--doctest-modules"):
                yield path, "test"


def _with_passed_on(commands: str, project: Project) -> str:
    for tool, names, pattern in _PASSED_ON:
        if re.search(rf"(?<![\w.-]){tool}(?![\w.-])", commands):
            lines = (line for name in names for line in re.findall(pattern, project.text(name)))
            commands = "\n".join([commands, *lines])
    if "pytest" not in commands:
        return commands
    from belay.protect.manifests import formats  # its parsers are slow to import

    for name in _PYTEST_FILES:
        with suppress(formats.Unreadable):
            commands = "\n".join([commands, *formats.read(name, project.text(name)).get("pytest.addopts", ())])
    return commands
