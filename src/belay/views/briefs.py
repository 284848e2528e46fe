"""What the agent is told when a loop starts, and when it has lost its context."""

from belay.model.evidence import Evidence
from belay.model.loop import Loop
from belay.views import holds
from belay.views.quoting import around_failures, lines, short

ARMED = "The user has armed a loop. Work on its objective now."
DRAFTING = """\
[belay] No loop is armed yet, because the user named no check. Before any other work, look at the project and choose \
a few quick commands that only look, fail now, and will pass exactly when the objective is met. Then call the \
belay_loop_create tool with the objective and those commands, like {"objective": "fix the cart", "check": \
["pytest -q"]}. The session and the user's flags are filled in for you. Without that tool, run: belay loop create \
--objective TEXT --check COMMAND"""


def brief(loop: Loop, evidence: Evidence, *, opening: str) -> str:
    """Return everything needed to take the loop up with no memory of it."""
    head = f"[belay] {opening}\nObjective: {short(loop.spec.objective, 500)}"
    rules = "Run goal_assess to see where it stands." if evidence.goal else _rules(loop)
    return around_failures(head, evidence, lines(holds.constraints(loop, 400), rules, holds.WAY_OUT))


def resumed(hint: str) -> str:
    opening = "The user has resumed a loop. Work on its objective now."
    return f"{opening}\nTheir hint: {short(hint, 400)}" if hint else opening


def next_step(loop: Loop) -> str:
    """What an agent that has armed a loop itself should do."""
    if not loop.checks:
        return "Run keyoku's goal_assess, then work on what is unmet. belay holds you until the goal converges."
    return "Work on the objective. belay runs the checks at every stop, and holds you until they pass."


def _rules(loop: Loop) -> str:
    checks = short("; ".join(check.command or check.description for check in loop.checks), 300)
    used = f"{loop.counts.holds} of {loop.bounds.max_holds} holds used"
    return (
        f"Checks, which belay runs whenever you stop ({used}): {checks}\n"
        "Do not weaken them. Pushing, publishing and other irreversible actions need the user's approval."
    )
