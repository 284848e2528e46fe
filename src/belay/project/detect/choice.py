"""Choose a project's checks: one for each role, from its CI where a loop can run what CI runs."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from belay.base import jsonish
from belay.project.detect import candidates, ci, files, reading
from belay.project.detect.candidates import Candidate, Origin
from belay.project.detect.reading import ANY_LANGUAGE, Role
from belay.project.detect.tools import Kind

_ORIGIN_ORDER: tuple[Origin, ...] = ("ci", "target", "script", "custom")
_KIND_ORDER: tuple[Kind, ...] = ("test", "lint", "types")


class Check(NamedTuple):
    command: str
    source: str  # the CI file that runs it, if one does


class LeftOut(NamedTuple):
    command: str  # or a file that could not be read
    why: str


class Choice(NamedTuple):
    checks: list[Check]
    left_out: list[LeftOut]


class _Coverage:
    """The roles that the checks so far fill, each in a folder and everything below it."""

    def __init__(self) -> None:
        self._filled: set[tuple[Role, str]] = set()

    def add(self, roles: Iterable[Role], folder: str) -> None:
        self._filled.update((role, folder) for role in roles)

    def has(self, role: Role, folder: str, *, any_linter: bool = False) -> bool:
        for filled, filled_in in self._filled:
            same_language = filled.language == role.language or ANY_LANGUAGE in (filled.language, role.language)
            same_job = filled.kind == role.kind and (any_linter or filled.linter == role.linter)
            if same_language and same_job and Path(folder).is_relative_to(filled_in):
                return True
        return False


def choose(root: Path, *, besides: Sequence[str] = ()) -> Choice:
    """Return the checks for the project at *root*, leaving to the commands in *besides* the roles that they fill."""
    coverage = _Coverage()
    for command in besides:
        folder, code = candidates.split_folder(command)
        coverage.add(reading.read(code, root / folder).roles, folder)
    found = sorted(candidates.find(root), key=_preference)
    from_ci = [candidate for candidate in found if candidate.origin == "ci"]
    seen = set(besides)
    chosen = []
    left_out = _unreadable(root)
    for candidate in found:
        is_needed = _is_needed(candidate, coverage)
        is_worth_a_word = is_needed or candidate.origin == "ci" or not candidate.reading.roles
        if candidate.command in seen or not is_worth_a_word:
            continue
        seen.add(candidate.command)
        if why := _why_not(candidate, from_ci, is_needed=is_needed):
            left_out.append(LeftOut(candidate.command, why))
        else:
            coverage.add(candidate.reading.roles, candidate.folder)
            chosen.append(candidate)
    checks = [check for check in _in_running_order(chosen) if check.command not in besides]
    return Choice(checks, left_out)


def _unreadable(root: Path) -> list[LeftOut]:
    found = [LeftOut(str(path.relative_to(root)), "it is not valid YAML") for path in ci.broken_files(root)]
    for name in ("package.json", "composer.json"):
        text = files.text(root / name)
        if text and jsonish.parse(text.encode()) is None:
            found.append(LeftOut(name, "it is not valid JSON"))
    return found


def _is_needed(candidate: Candidate, coverage: _Coverage) -> bool:
    """Tell whether *candidate* adds something. Only CI's word is enough for a second linter or a second test run."""
    roles = candidate.reading.roles
    if candidate.origin == "ci" and not candidate.reading.partial:
        return not all(coverage.has(role, candidate.folder) for role in roles)
    main_roles = [role for role in roles if role.kind == _main_kind(candidate)]
    if candidate.folder and any(coverage.has(Role("test", role.language), "") for role in roles):
        return False  # a member of a workspace that is checked from its root
    return not all(coverage.has(role, candidate.folder, any_linter=True) for role in main_roles)


def _why_not(candidate: Candidate, from_ci: list[Candidate], *, is_needed: bool) -> str:
    if candidate.reading.objection:
        return candidate.reading.objection
    if not is_needed:
        return "one check of its kind is enough"
    if candidate.reading.partial and candidate.origin == "ci" and _main_kind(candidate) != "test":
        return "it covers only a part of the project"
    if _is_doubtful(candidate, from_ci):
        return "it is not among CI's commands, so it may not pass"
    return ""


def _is_doubtful(candidate: Candidate, from_ci: list[Candidate]) -> bool:
    """Tell whether *candidate* is a linter or type checker that the project's CI passes over.

    A package's script is trusted, since the package also installs its tool.
    """
    kind = _main_kind(candidate)
    if candidate.origin in ("ci", "script") or kind == "test":
        return False
    if kind == "types" and candidate.origin == "custom":  # which files it should read is a guess
        return bool(from_ci)
    return any(not other.reading.objection for other in from_ci)


def _main_kind(candidate: Candidate) -> Kind:
    return min((role.kind for role in candidate.reading.roles), key=_KIND_ORDER.index)


def _preference(candidate: Candidate) -> tuple[int, ...]:
    """Return a key that sorts the better candidate first."""
    return (
        candidate.reading.partial,
        bool(candidate.folder),
        candidate.origin == "custom",
        candidate.reading.unit_only,
        _ORIGIN_ORDER.index(candidate.origin),
        # Of CI's many variants, the plainest is the likeliest to run anywhere.
        len(candidate.command.split()) if candidate.origin == "ci" else 0,
    )


def _in_running_order(chosen: list[Candidate]) -> list[Check]:
    builds = {candidate.build: candidate.source for candidate in chosen if candidate.build}
    checks = [Check(command, source) for command, source in builds.items()]
    for kind in _KIND_ORDER:
        checks += [Check(candidate.command, candidate.source) for candidate in chosen if _main_kind(candidate) == kind]
    return checks
