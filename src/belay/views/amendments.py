"""What is said after an amendment."""

import time

from belay.model.replies.amendments import Amended
from belay.views.parts import about, bounds, check_lines, check_name, warning_lines


def amended(reply: Amended) -> str:
    loop = reply.loop
    lines = [about(loop, f"is amended ({bounds(loop, now=time.time())})"), *check_lines(reply.results, reply.added)]
    lines += [f"  dropped {check_name(check)}" for check in reply.dropped]
    lines.append(next_step(reply))
    return "\n".join(filter(None, [*lines, *warning_lines(reply.warnings)]))


def next_step(reply: Amended) -> str:
    if not reply.loop.is_live:
        return f"It is still {reply.loop.state}: /belay-resume sets it to work."
    if reply.loop.owes_proof:
        return "No check fails without the work, so the loop still needs proof: new tests, or a check that fails now."
    return ""
