"""Refuse a new check that can never pass, and tell the user what its first run showed."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from belay.base.errors import BelayError
from belay.base.masking import safe
from belay.checks import known
from belay.checks.environment import restore_env
from belay.model.check import Check
from belay.model.loop import Loop
from belay.model.result import Result

_WATCHES = "waits for changes, so it never ends"
_PROJECT_PROGRAMS = (".venv/bin", "venv/bin", "node_modules/.bin", "vendor/bin", "bin")


def watches(check: Check, loop: Loop) -> str | None:
    """Say why *check* is not worth waiting for, if it runs its tests in watch mode."""
    from belay.checks import programs

    watcher = programs.watcher(check, Path(loop.cwd), restore_env(loop.place.env))
    return watcher and f"`{watcher}` {_WATCHES}"


def vet_first_run(loop: Loop, results: Sequence[Result]) -> list[str]:
    """Raise a BelayError if a new check can never pass as it is. Return what the user should know of its first run."""
    checks = {check.id: check for check in loop.checks}
    notes = []
    for result in results:
        if result.outcome == "cannot-start":
            raise _refusal(result, f"cannot start ({safe(result.detail, 300)})", _remedy(result.detail, loop))
        if note := _note(result, checks.get(result.id)):
            notes.append(f"`{safe(result.description, 80)}` {note}")
    for name in loop.options.known_failures:
        notes += _vet_known_failure(name, loop, [result for result in results if result.id in checks])
    return notes


def _note(result: Result, check: Check | None) -> str | None:
    tally = result.tally
    if result.outcome == "timeout":
        return (
            f"{result.detail}, and each stop may wait as long. If it is a server or a watcher, use a command that "
            "ends; if it is only slow, raise --timeout."
        )
    if tally is None:
        names_a_report = check and "junit" in check.probe
        return (
            "wrote no readable JUnit file where `junit` says, so only its exit code counts." if names_a_report else None
        )
    if result.passed and tally.failed:
        return f"exits 0 although its runner reports {tally.failed} failed. The loop cannot converge while any does."
    if result.passed and not tally.ran:
        return "ran no test. The loop cannot converge until it runs one."
    return None


def _vet_known_failure(name: str, loop: Loop, results: Sequence[Result]) -> list[str]:
    """Refuse a check in which the known failure could hide another."""
    from belay.checks import programs

    tallies = {result.id: result.tally for result in results if result.tally}
    owners = [id_ for id_, tally in tallies.items() if any(known.names(name, t) for t in tally.failing + tally.excused)]
    cut_short = [id_ for id_, tally in tallies.items() if not tally.finished]
    checks = {check.id: check for check in loop.checks}
    for result in results:
        if result.passed or result.id not in (owners or cut_short):
            continue
        obstacle = programs.hides_failures(checks[result.id], Path(loop.cwd), restore_env(loop.place.env))
        tally = tallies[result.id]
        if not obstacle and not tally.finished and not tally.unloaded and owners:
            obstacle = "its runner stopped before the end of the suite"
        if obstacle:
            problem = f"cannot have the known failure {safe(name, 80)}, because {obstacle}"
            raise _refusal(result, problem, "Give the tests a check of their own, which runs them all.")
    if owners or len(results) < len(checks):
        return []
    return [f"The known failure {safe(name, 80)} names no test that fails now."]


def _refusal(result: Result, problem: str, remedy: str) -> BelayError:
    return BelayError(
        f"the check `{safe(result.description, 80)}` {problem}. Nothing was armed. {remedy}", step="create"
    )


def _remedy(detail: str, loop: Loop) -> str:
    if detail.endswith(_WATCHES):
        return "Make it run once: leave the watch flag out, or for Jest add --watchAll=false."
    missing = re.fullmatch(r"(\S+): not found", detail)
    program = missing[1] if missing else ""
    if "/" in program:
        return f"Correct the check. If making that program is the job, start it with: test -x {program} &&"
    for folder in _PROJECT_PROGRAMS if program else ():
        if os.access(Path(loop.cwd, folder, program), os.X_OK):
            return f"This project has {folder}/{program}: write that in place of {program}."
    return "Correct the check, or install what it needs."
