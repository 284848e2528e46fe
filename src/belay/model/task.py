"""A task of a plan, and the commit that may record it."""

from typing import NamedTuple

from belay.model.check import Check


class Task(NamedTuple):
    title: str
    detail: str = ""
    checks: tuple[Check, ...] = ()
    line: int = 0  # where it starts in the plan's file
    section: str = ""  # the heading above it, in a plan that has several


class Uncommitted(NamedTuple):
    """A file that a task changed and its commit leaves out."""

    path: str
    reason: str


class Commit(NamedTuple):
    """What came of committing a task. With neither an id nor a failure, there was nothing to commit."""

    id: str = ""
    left_out: tuple[Uncommitted, ...] = ()
    failure: str = ""
