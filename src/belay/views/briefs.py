"""What the agent is told when a loop starts, and when it has lost its context."""

from belay.model.evidence import Evidence, Ruling
from belay.model.loop import Loop
from belay.views import holds, metrics, plans
from belay.views.quoting import MAX_BYTES, around_failures, lines, short, size

_ROOM_FOR_FAILURES = 150

ARMED = "The user has armed a loop. Work on its objective now."
OWES_PROOF = (
    "No check fails yet, so passing proves nothing: you owe proof. Write new tests that fail without your change, or "
    "add a check that fails now with belay_loop_amend."
)
DRAFTING = """\
[belay] No loop is armed yet, because the user named no check. Before any other work, look at the project and choose \
a few quick commands that only look, fail now, and will pass exactly when the objective is met. Then call the \
belay_loop_create tool with the objective and those commands, like {"objective": "fix the cart", "check": \
["pytest -q"]}. The session and the user's flags are filled in for you. Without that tool, run: belay loop create \
--objective TEXT --check COMMAND"""


def brief(loop: Loop, evidence: Evidence, *, opening: str) -> str:
    """Return everything needed to take the loop up with no memory of it."""
    objective = f"Objective: {short(loop.spec.objective, 120 if loop.spec.plan else 500)}"
    head = lines(f"[belay] {opening}", objective, metrics.aim(loop))
    rules = "Run goal_assess to see where it stands." if evidence.goal else _rules(loop)
    tail = lines(holds.constraints(loop, 200 if loop.spec.plan else 400), rules, holds.WAY_OUT)
    task = plans.task_brief(loop, MAX_BYTES - size(head, tail) - _ROOM_FOR_FAILURES)
    return around_failures(lines(head, task), evidence, tail)


def next_task(ruling: Ruling) -> str:
    handover = ruling.handover
    assert handover
    opening = short(f"The plan goes on: {plans.how_it_ended(handover)}", 200)
    return brief(handover.loop, Evidence(handover.results), opening=opening)


def resumed(hint: str) -> str:
    opening = "The user has resumed a loop. Work on its objective now."
    return f"{opening}\nTheir hint: {short(hint, 400)}" if hint else opening


def next_step(loop: Loop) -> str:
    """What an agent that has armed a loop itself should do."""
    if loop.progress.step or loop.progress.scores or (loop.checks and loop.owes_proof):
        return lines(plans.task_brief(loop, MAX_BYTES), metrics.aim(loop), _rules(loop))
    if not loop.checks:
        return "Run keyoku's goal_assess, then work on what is unmet. belay holds you until the goal converges."
    return "Work on the objective. belay runs the checks at every stop, and holds you until they pass."


def _rules(loop: Loop) -> str:
    own = loop.progress.step.task.checks if loop.progress.step else ()
    names = dict.fromkeys(check.command or check.description for check in (*own, *loop.checks))
    checks = short("; ".join(names), 200 if loop.spec.plan else 300)
    used = f"{loop.counts.holds} of {loop.bounds.max_holds} holds used"
    return lines(
        f"Checks, which belay runs whenever you stop ({used}): {checks}" if checks else "",
        OWES_PROOF if loop.owes_proof else "",
        "Do not weaken the checks. Pushing, publishing and other irreversible actions need the user's approval.",
    )
