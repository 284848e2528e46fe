"""A round whose checks all passed, with everything that the verdict on it needs."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from belay.checkpoints import Checkpoints
from belay.model.check import Check
from belay.model.result import Result
from belay.model.tally import Tally
from belay.protect import roles
from belay.protect.edits import Edit, armed_texts, edits_between
from belay.protect.reach import Project
from belay.protect.roles import Role
from belay.protect.scope import Scope, Terms


class Round(NamedTuple):
    checkpoint: str
    results: Sequence[Result]

    def tally(self, check: Check) -> Tally | None:
        return next((result.tally for result in self.results if result.id == check.id), None)

    def ran_late(self, check: Check) -> bool:
        return any(result.added_late for result in self.results if result.id == check.id)


class Bench(NamedTuple):
    """The means to run checks again."""

    run: Callable[[Sequence[Check]], Sequence[Result]]
    keep_in: Path  # for whatever someone writes to a swapped file
    waiting: Callable[[], None] = lambda: None  # called while another loop has the tree; it may raise


class Case:
    """The project as it was at *start* and as it is *now*.

    *unproven_at* is a checkpoint between them whose tests are no proof of this work, since they are other tasks'.
    """

    def __init__(
        self, checkpoints: Checkpoints, terms: Terms, *, start: Round, now: Round, unproven_at: str = ""
    ) -> None:
        self.checkpoints = checkpoints
        self.root = checkpoints.root
        self.terms = terms
        self.start = start
        self.now = now
        self.unproven_at = unproven_at

    @cached_property
    def edits(self) -> list[Edit]:
        return edits_between(self.checkpoints, self.start.checkpoint, self.now.checkpoint)

    @cached_property
    def scope(self) -> Scope:
        """What is protected, going by the checks' scripts and task files as they were at the start."""
        project = Project(self.root, self.terms.env, armed_texts(self.root, self.edits))
        return Scope(project, self.terms, [*self.now.results, *self.start.results])

    @cached_property
    def armed_paths(self) -> Sequence[str]:
        return list(self.checkpoints.files(self.start.checkpoint))

    @cached_property
    def _roles(self) -> Mapping[str, Role]:
        return {edit.path: self.scope.role(edit.path) for edit in self.edits}

    def edited(self, *wanted: Role) -> list[Edit]:
        return [edit for edit in self.edits if self._roles[edit.path] in wanted]

    def armed_tests(self) -> list[str]:
        """Return the files that were tests, or their helpers or data, at the start."""
        return [path for path in self.armed_paths if roles.role_by_path(path) in roles.OF_TESTS]

    def had_folder(self, folder: str) -> bool:
        """Say whether *folder* held any file at the start. The project's own and those above it always count."""
        return not folder.strip("./") or any(path.startswith(f"{folder}/") for path in self.armed_paths)

    @property
    def command_checks(self) -> list[Check]:
        return [check for check in self.terms.checks if check.command]

    @property
    def test_checks(self) -> list[Check]:
        """The checks that may run tests, which is all but those that are seen only to lint."""
        return [check for check in self.command_checks if not self._only_lints(check)]

    def _only_lints(self, check: Check) -> bool:
        reach = self.scope.reaches[check.id]
        runs_a_program = "program" in reach.trace.files.values()
        return reach.lints and not (reach.runs_tests or runs_a_program or self.now.tally(check))
