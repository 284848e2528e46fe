"""What the agent and the user are told about `--review`."""

from belay.base.text import cap_bytes
from belay.model.evidence import Ruling
from belay.model.review import REVIEWER
from belay.views import holds
from belay.views.parts import some
from belay.views.quoting import MAX_BYTES, lines, size

_HOW = (
    f"call the Agent tool with subagent_type `belay:{REVIEWER}` (or `{REVIEWER}`, if that is the name listed) and the "
    'prompt "Review". belay gives it the objective and the diff, and takes the answer from it. '
    "Then stop, and sum up the work."
)


def hold(ruling: Ruling) -> str:
    head = holds.heading(ruling.loop)
    if ruling.verdict.kind == "review-due":
        return lines(head, f"The checks pass, and a review is due. Change nothing, and {_HOW}", holds.WAY_OUT)
    head += "\nThe checks pass, but the reviewer rejects the work:"
    tail = lines(
        f"Put that right, and then {_HOW} If the reviewer is wrong, say why and stop: the user then decides.",
        holds.WAY_OUT,
    )
    listed = "\n".join(f"  | {finding}" for finding in _findings(ruling))
    return lines(head, cap_bytes(listed, MAX_BYTES - size(head, tail)), tail)


def held(ruling: Ruling) -> str:
    loop = ruling.loop
    count = f"belay: hold {loop.counts.holds + 1} of {loop.bounds.max_holds}"
    if ruling.verdict.kind == "review-due":
        return f"{count}, the checks pass and a review is due."
    return f"{count}, the reviewer found: {some(_findings(ruling), 1)}"


def _findings(ruling: Ruling) -> tuple[str, ...]:
    review = ruling.loop.progress.review
    return review.findings if review else ()
