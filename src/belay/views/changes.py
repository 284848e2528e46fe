"""What the user is told after an operation on a loop."""

from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.views.parts import check_lines, warning_lines
from belay.views.status import bounds


def armed_text(reply: Json) -> str:
    goal, loop = reply["goal"], reply["status"]["loop"]
    scope = f" for every session under {one_line(loop['cwd'], 200)}" if loop["scope"] == "global" else ""
    headline = f"belay: armed {goal['slug']}{scope} ({bounds(reply['status'])})"
    return "\n".join([headline, *check_lines(goal["checks"]), *warning_lines(reply["warnings"])])


def paused_text(reply: Json) -> str:
    return f"belay: {reply['slug']} is paused. The gate stays on; /belay-resume continues."


def resumed_text(reply: Json) -> str:
    return f"belay: {reply['slug']} is active again."


def disarmed_text(reply: Json) -> str:
    done = f"belay: {reply['slug']} is disarmed, and its gate is off." if reply["slug"] else "belay: disarmed."
    return "\n".join(filter(None, (done, reply.get("note"))))


def approved_text(reply: Json) -> str:
    if request := reply.get("request"):
        where = f"Claude may now run it once, in {one_line(request['cwd'], 200)}. Tell it to go ahead."
        return f"belay: the user approved one run of: {request['action']}\n{where}"
    accepted = [f"  {one_line(change, 200)}" for change in reply["accepted"]]
    return "\n".join([f"belay: {reply['slug']} converged, with these changes to its checks accepted", *accepted])


def assessed_text(reply: Json) -> str:
    passing = sum(check["passed"] for check in reply["checks"])
    headline = f"belay: {passing} of {len(reply['checks'])} checks pass in {reply['slug']} ({reply['status']})"
    weakened = warning_lines(f"the checks were weakened: {change}" for change in reply["weakened"][:10])
    return "\n".join([headline, *check_lines(reply["checks"]), *weakened])


def restored_text(reply: Json) -> str:
    lines = ["belay: put back as at arming", *(f"  {one_line(path, 400)}" for path in reply["restored"])]
    if kept_in := reply["replaced_kept_in"]:
        lines.append(f"What that replaced is kept in {one_line(kept_in, 400)}")
    return "\n".join(lines)
