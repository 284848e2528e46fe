"""A loop in Claude Code's status line."""

from collections.abc import Sequence

from belay.base.text import one_line
from belay.model.loop import Loop
from belay.model.result import Result
from belay.views import tests
from belay.views.parts import headway
from belay.views.waits import awaited


def loop_parts(loop: Loop, baseline: Sequence[Result], results: Sequence[Result], requests_waiting: int) -> list[str]:
    name = one_line(loop.slug, 32)
    state = awaited(loop) if loop.state == "waiting" else loop.state
    parts = [name if state == "active" else f"{name} ({state})"]
    if loop.cause == "question":
        parts.append("has a question")
    if so_far := headway(loop):
        parts.append(so_far)
    if results:
        parts.append(f"{sum(result.passed for result in results)}/{len(results)} checks")
    if fixed := tests.brief(baseline, results):
        parts.append(fixed)
    if loop.bounds.max_holds:
        parts.append(f"{loop.counts.holds}/{loop.bounds.max_holds} holds")
    if requests_waiting:
        parts.append(f"{requests_waiting} to approve")
    return parts
