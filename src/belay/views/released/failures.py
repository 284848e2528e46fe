"""What every operation answers when it is refused or fails."""

from belay.base.crashes import explain
from belay.base.errors import BelayError
from belay.base.jsonish import Json
from belay.model.replies.changes import ArmingStep
from belay.views.released import parts


def failure(error: Exception) -> Json:
    details = dict(error.details) if isinstance(error, BelayError) else {}
    if isinstance(done := details.get("steps"), list):
        details["steps"] = [step(each) for each in done]
    return {"ok": False, "error": explain(error)} | details


def step(step: ArmingStep) -> Json:
    fields: Json = {"step": step.name, "ok": True}
    if step.loop and step.name == "focus":
        return fields | {"cwd": step.loop.cwd, "session_id": step.loop.session_id}
    return fields | parts.named(step.loop) if step.loop else fields
