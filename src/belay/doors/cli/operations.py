"""Run an operation of the core for whoever is at this terminal, and print its reply."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from belay.base import config as config_file
from belay.base.config import Config
from belay.base.errors import BelayError
from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.doors.cli.output import console, print_json, print_text
from belay.model.loop import Caller
from belay.store.database import Store, StoreError, open_store

if TYPE_CHECKING:
    from belay.loop.measure import Watcher
    from belay.model.check import Check
    from belay.model.result import Result


def terminal_caller() -> Caller:
    """Claude Code marks the shells that its agent runs."""
    session_id = os.environ.get("CLAUDE_CODE_SESSION_ID") or None
    try:
        return Caller("agent" if os.environ.get("CLAUDECODE") else "user", session_id, os.getcwd())
    except FileNotFoundError as error:
        raise BelayError("the current folder has been deleted. Change to another, then try again.") from error


def json_if_piped(as_json: bool) -> bool:
    return as_json or not sys.stdout.isatty()


def respond(
    operation: Callable[[Store, Config, Caller], Json],
    view: Callable[[Json], str],
    *,
    as_json: bool,
    verbatim: bool = False,
    without_store: Callable[[Caller, StoreError], Json] | None = None,
) -> Json:
    caller = terminal_caller()
    with failures_as_json(as_json):
        try:
            with open_store() as store:
                reply = operation(store, config_file.load(), caller)
        except StoreError as error:
            if without_store is None:
                raise
            reply = without_store(caller, error)
    if as_json:
        print_json(reply)
    elif verbatim:
        print(view(reply))
    else:
        print_text(view(reply))
    return reply


@contextmanager
def failures_as_json(as_json: bool) -> Iterator[None]:
    try:
        yield
    except BelayError as error:
        if as_json:
            from belay.base.crashes import failure_json

            print_json(failure_json(error))
        raise


@contextmanager
def showing_progress() -> Iterator["Watcher"]:
    """Show a spinner and a clock for the running check, if someone is watching."""
    from belay.loop.measure import Watcher

    if not sys.stderr.isatty():
        yield Watcher()
        return
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    layout = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(*layout, console=console(stderr=True), transient=True) as progress:
        task = progress.add_task("starting")

        def show(check: "Check", result: "Result | None") -> None:
            progress.reset(task, description="finishing" if result else one_line(check.description, 60))

        yield Watcher(progress=show)
