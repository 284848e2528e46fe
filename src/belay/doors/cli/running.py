"""Run an operation for whoever is at this terminal."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from belay.base import config as config_file
from belay.base.errors import BelayError
from belay.base.masking import safe
from belay.doors.cli.output import console, print_json
from belay.engines.context import Context, Watcher
from belay.model.caller import Caller
from belay.model.check import Check
from belay.model.result import Result
from belay.operations.opening import open_context

if TYPE_CHECKING:
    from rich.progress import Progress


def terminal_caller() -> Caller:
    """Claude Code marks the shells that its agent runs."""
    session_id = os.environ.get("CLAUDE_CODE_SESSION_ID") or None
    try:
        return Caller("agent" if os.environ.get("CLAUDECODE") else "user", session_id, os.getcwd())
    except FileNotFoundError as error:
        raise BelayError("the current folder has been deleted. Change to another, then try again.") from error


@contextmanager
def terminal_context() -> Iterator[Context]:
    with open_context(config_file.load(), terminal_caller()) as context:
        yield context


@contextmanager
def failures_as_json(as_json: bool) -> Iterator[None]:
    try:
        yield
    except BelayError as error:
        if as_json:
            from belay.views.released.failures import failure

            print_json(failure(error))
        raise


@contextmanager
def showing_progress() -> Iterator[Watcher]:
    """Show a spinner and a clock from the moment that a check runs, if someone is watching."""
    with ExitStack() as stack:
        spinners: list[Progress] = []

        def show(check: Check, result: Result | None) -> None:
            if not spinners:
                spinners.append(stack.enter_context(_spinner()))
            description = "finishing" if result else safe(check.description, 60)
            spinners[0].reset(spinners[0].task_ids[0], description=description)

        yield Watcher(progress=show) if sys.stderr.isatty() else Watcher()


def _spinner() -> "Progress":
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    layout = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    progress = Progress(*layout, console=console(stderr=True), transient=True)
    progress.add_task("starting")
    return progress
