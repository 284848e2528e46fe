"""Arm a keyoku goal: create it or make it autonomous, focus it, and reset belay's counts."""

from pathlib import Path

from belay.base.errors import BelayError, UsageError
from belay.base.jsonish import Json, string, table
from belay.base.text import one_line
from belay.engines import gated, seats
from belay.engines.context import Context
from belay.engines.protocol import Arming
from belay.keyoku import client
from belay.keyoku import files as keyoku
from belay.model import flags
from belay.model.loop import Loop
from belay.model.replies.changes import ArmingStep
from belay.model.request import ArmRequest
from belay.store import sessions

# Everything else needs belay to run the checks itself.
_SETTINGS = ("max_holds", "unattended", "allow", "allow_test_edits", "allow_passing")


def arm(context: Context, arming: Arming) -> tuple[Loop, list[str]]:
    loop, request, earlier, steps = arming
    _refuse_embedded_settings(request)
    loop = gated.vouch(context, loop, is_new=not earlier)
    warnings = gated.admit(loop.checks, loop, context.config)
    changes = _changes(loop, request) if loop.id else {}
    evicted = keyoku.focus()
    with client.connect(context.config, Path(loop.cwd)) as call:
        if loop.id:
            steps.append(ArmingStep("resolve", loop))
        else:
            loop = _create(call, loop, request)
            steps.append(ArmingStep("create", loop))
        if changes:
            call("autonomy", "goal_update", {"goal": loop.id} | changes)
            steps.append(ArmingStep("autonomy"))
        _focus(call, loop)
        steps.append(ArmingStep("focus", loop))
    if evicted and evicted.goal_id != loop.id:
        warnings.append(f"keyoku has one focus, so {one_line(evicted.slug, 64)} is no longer focused.")
    return _store(context, loop, request), warnings


def _refuse_embedded_settings(request: ArmRequest) -> None:
    for flag in flags.ARMING:
        if flag.field in request.settings and flag.field not in _SETTINGS:
            raise UsageError(
                f"{flag.flag} is for embedded loops only. Use --max-iterations to bound a keyoku goal.", step="create"
            )


def _focus(call: client.Call, loop: Loop) -> None:
    pin = {"sessionId": loop.session_id} if loop.session_id else {}
    try:
        call("focus", "goal_focus", {"goal": loop.id, "cwd": loop.cwd} | pin)
    except BelayError as error:
        left = f"The goal {loop.slug} exists in keyoku, but is neither focused nor armed"
        raise BelayError(f"{error} {left}: arm it with --goal {loop.slug}.", step="focus") from error


def _store(context: Context, loop: Loop, request: ArmRequest) -> Loop:
    """keyoku keeps the criteria, and any secrets in them."""
    bounds = loop.bounds._replace(max_holds=request.settings.get("max_holds", 0))
    loop = loop._replace(spec=loop.spec._replace(checks=(), bounds=bounds))
    with context.store.transaction():
        for session in sessions.counting(context.store, loop.id):
            if loop.session_id in (None, session.id):
                sessions.update(context.store, session.id, goal_holds=0, stale_spent=False)
        return seats.seat(context, loop, "arm", "user" if context.caller.actor == "user" else "approved")[0]


def _changes(loop: Loop, request: ArmRequest) -> Json:
    """What must change for an existing goal to run. A goal that keyoku has stopped is never started again."""
    goal = keyoku.find_goal(loop.id)
    name = one_line(loop.slug, 64)
    if goal is None or goal.status != "active":
        status = one_line(goal.status, 20) if goal else "gone"
        raise BelayError(
            f"the goal {name} is {status}, and belay never reopens one. Do that in keyoku.", step="resolve"
        )
    changes: Json = {"maxIterations": request.max_iterations} if request.max_iterations else {}
    if goal.autonomy == "autonomous":
        return changes
    if not request.confirm_autonomous:
        raise BelayError(
            f"the goal {name} has autonomy '{one_line(goal.autonomy, 20)}'. Nothing was changed. To let it run by "
            "itself, pass confirm_autonomous (--confirm-autonomous).",
            step="autonomy",
        )
    return changes | {"autonomy": "autonomous"}


def _create(call: client.Call, loop: Loop, request: ArmRequest) -> Loop:
    arguments = {
        "objective": loop.spec.objective,
        "criteria": [check.criterion() for check in loop.checks],
        "autonomy": "autonomous",
        "constraints": list(loop.spec.constraints),
        "maxIterations": request.max_iterations,
    }
    goal = table(call("create", "goal_create", {name: value for name, value in arguments.items() if value}).get("goal"))
    if not (goal_id := string(goal.get("id"))):
        raise BelayError(
            "keyoku's goal_create returned no goal. Run `belay doctor` to check its version.", step="create"
        )
    return loop._replace(id=goal_id, slug=one_line(string(goal.get("slug")) or goal_id, 64))
