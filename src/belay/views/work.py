"""What arming says of the kind of work that a loop is."""

from collections.abc import Sequence

from belay.base.masking import safe
from belay.base.text import one_line, plural
from belay.model.loop import Loop
from belay.model.numbers import spelt
from belay.model.progress import Step
from belay.views.parts import check_name

_LISTED_TASKS = 30


def as_armed(loop: Loop, plan: Sequence[Step]) -> list[str]:
    """Return the tasks that were read, the metric's first line, or what a feature owes."""
    if plan:
        return _tasks(plan)
    metric, scores = loop.spec.metric, loop.progress.scores
    if metric and scores:
        target = "" if metric.target is None else f", target {spelt(metric.target)}"
        return [
            f"  {metric.direction} {check_name(metric.check)}: starts at {spelt(scores.first)}{target}",
            f"    | {scores.first_line}",
        ]
    if loop.checks and loop.owes_proof:
        return [
            "  The checks pass already, so they are guards, and Claude owes proof: new tests, or a check that fails.",
            "  If passing is all that you ask, as for a refactor, arm it with --allow-passing.",
        ]
    return []


def _tasks(plan: Sequence[Step]) -> list[str]:
    lines = [f"  {plural(len(plan), 'task')}:"]
    for step in plan[:_LISTED_TASKS]:
        commands = "; ".join(check.command or "" for check in step.task.checks)
        checks = f"check: {safe(commands, 80)}" if commands else "no check, so Claude owes proof"
        lines.append(f"  {step.number:>3}. {one_line(step.task.title, 70)} ({checks})")
    if len(plan) > _LISTED_TASKS:
        lines.append(f"       and {len(plan) - _LISTED_TASKS} more, ending with: {one_line(plan[-1].task.title, 70)}")
    return lines
