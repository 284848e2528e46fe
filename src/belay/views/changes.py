"""What the user is told after an operation on a loop."""

from belay.model.replies.changes import Assessed, Disarmed, Paused, Resumed
from belay.views.parts import about, check_lines, warning_lines


def paused(reply: Paused) -> str:
    if reply.loop.cause == "question":
        return about(reply.loop, "is paused. The gate stays on; the user's next message resumes it.")
    return about(reply.loop, "is paused. The gate stays on; /belay-resume continues.")


def resumed(reply: Resumed) -> str:
    return about(reply.loop, "is active again.")


def disarmed(reply: Disarmed) -> str:
    done = about(reply.loop, "is disarmed, and its gate is off.") if reply.loop else "belay: disarmed."
    return f"{done}\n{reply.note}" if reply.note else done


def assessed(reply: Assessed) -> str:
    loop = reply.loop
    passing = sum(result.passed for result in reply.results)
    headline = f"belay: {passing} of {len(reply.results)} checks pass in {loop.slug} ({loop.state})"
    doubts = warning_lines(f"the pass is in doubt: {doubt.line()}" for doubt in reply.doubts[:10])
    return "\n".join([headline, *check_lines(reply.results, loop.checks, output=True), *doubts])
