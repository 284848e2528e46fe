"""Arm a keyoku goal: create it or make it autonomous, focus it, and reset belay's counts."""

from pathlib import Path

from belay.base.config import Config
from belay.base.errors import BelayError
from belay.base.jsonish import Json, string, table
from belay.base.text import one_line
from belay.keyoku import client
from belay.keyoku import files as keyoku
from belay.loop import control, lookup
from belay.loop.request import ArmRequest
from belay.model.loop import Caller, Loop
from belay.store import loops, sessions
from belay.store.database import Store


def arm(
    store: Store, config: Config, caller: Caller, loop: Loop, request: ArmRequest, steps: list[Json]
) -> tuple[Loop, list[str]]:
    if occupant := control.occupant(store, loop):
        lookup.require_consent(store, config, caller, f"replace the loop {occupant.slug}", "/belay-loop")
    changes = _changes(loop, request) if loop.id else {}
    evicted = keyoku.focus()
    with client.connect(config, Path(loop.cwd)) as call:
        if loop.id:
            steps.append({"step": "resolve", "ok": True, "goalId": loop.id, "slug": loop.slug})
        else:
            loop = _create(call, loop, request)
            steps.append({"step": "create", "ok": True, "goalId": loop.id, "slug": loop.slug})
        if changes:
            call("autonomy", "goal_update", {"goal": loop.id} | changes)
            steps.append({"step": "autonomy", "ok": True})
        pin = {"sessionId": loop.session_id} if loop.session_id else {}
        try:
            call("focus", "goal_focus", {"goal": loop.id, "cwd": loop.cwd} | pin)
        except BelayError as error:
            left = f"The goal {loop.slug} exists in keyoku, but is neither focused nor armed"
            raise BelayError(f"{error} {left}: arm it with --goal {loop.slug}.", step="focus") from error
        steps.append({"step": "focus", "ok": True, "cwd": loop.cwd, "session_id": loop.session_id})
    loop = loop._replace(checks=(), protected=False)  # keyoku keeps the criteria, and any secrets in them
    with store.transaction():
        control.make_room(store, config, loop)
        loops.save(store, loop)
        for session in sessions.counting(store, loop.id):
            if loop.session_id in (None, session.id):
                sessions.update(store, session.id, goal_holds=0, stale_spent=False)
    if evicted and evicted.goal_id != loop.id:
        return loop, [f"keyoku has one focus, so {one_line(evicted.slug, 64)} is no longer focused."]
    return loop, []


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
        "objective": loop.objective,
        "criteria": [check.criterion() for check in loop.checks],
        "autonomy": "autonomous",
        "constraints": list(loop.constraints),
        "maxIterations": request.max_iterations,
    }
    goal = table(call("create", "goal_create", {name: value for name, value in arguments.items() if value}).get("goal"))
    if not (goal_id := string(goal.get("id"))):
        raise BelayError(
            "keyoku's goal_create returned no goal. Run `belay doctor` to check its version.", step="create"
        )
    return loop._replace(id=goal_id, slug=one_line(string(goal.get("slug")) or goal_id, 64))
