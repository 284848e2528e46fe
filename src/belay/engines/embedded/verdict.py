"""When every check passes, find out whether that means that the work is done."""

from collections.abc import Sequence
from pathlib import Path

from belay.base.errors import BelayError
from belay.engines.context import Context
from belay.model.doubt import Doubt, Findings
from belay.model.loop import Loop
from belay.model.result import Result
from belay.project import settings
from belay.protect import compare, record

_KEPT_DOUBTS = 50


def begin(context: Context, loop: Loop) -> list[str]:
    """Get ready to judge a new loop, whose checks have run once. Return what the user should know."""
    cwd = Path(loop.cwd)
    project = settings.load(cwd)
    commands = [check.command for check in loop.checks if check.command]
    patterns = project.protect_under(cwd) if project else []
    record.take(cwd, folder=loop.folder, name=loop.id, commands=commands, patterns=patterns, checks_began=loop.armed_at)
    return []


def examine(context: Context, loop: Loop, results: Sequence[Result], baseline: Sequence[Result]) -> Findings:
    """Judge passing *results* against the task's *baseline* and its checkpoint, `loop.progress.start`."""
    if loop.options.allow_test_edits:
        return Findings()
    try:
        return Findings(tuple(compare.weakenings(loop.folder)[:_KEPT_DOUBTS]))
    except BelayError as error:
        return Findings((Doubt("unverified", "", f"the protected files cannot be compared: {error}"),))
