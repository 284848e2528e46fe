"""What the agent and the user are told when the checks pass, but that is in doubt."""

import shlex
from collections.abc import Sequence

from belay.base.text import cap_bytes, one_line
from belay.model.doubt import Doubt
from belay.model.evidence import Ruling
from belay.views import holds
from belay.views.parts import about, some
from belay.views.quoting import MAX_BYTES, lines, size


def hold(ruling: Ruling) -> str:
    doubts = ruling.evidence.findings.doubts
    head = f"{holds.heading(ruling.loop)}\nThe checks pass, but were weakened."
    tail = (
        f"Undo this and fix the code instead. {_way_back(doubts)} If the change is right, say why and "
        f"stop: the loop then ends as needs-review, for the user to decide.\n{holds.WAY_OUT}"
    )
    listed = "\n".join(one_line(f"- {doubt.line()}", 200) for doubt in doubts)
    return cap_bytes(lines(head, cap_bytes(listed, MAX_BYTES - size(head, tail)), tail), MAX_BYTES)


def held(ruling: Ruling) -> str:
    loop = ruling.loop
    return f"belay: hold {loop.counts.holds + 1} of {loop.bounds.max_holds}, the checks were weakened: {_some(ruling)}."


def needs_review(ruling: Ruling) -> str:
    return about(
        ruling.loop,
        f"ended as needs-review: the checks pass, but were weakened ({_some(ruling)}). "
        f"/belay-report shows the diff; /belay-approve {ruling.loop.slug} accepts it, /belay-resume sends Claude back.",
    )


def _some(ruling: Ruling) -> str:
    return some([doubt.line() for doubt in ruling.evidence.findings.doubts])


def _way_back(doubts: Sequence[Doubt]) -> str:
    files = list(dict.fromkeys(one_line(doubt.path, 150) for doubt in doubts if doubt.restorable))
    restore = shlex.join(["belay", "restore", *(files if len(files) <= 3 else [])])
    if all(doubt.restorable for doubt in doubts):
        return f"`{restore}` puts the files back as they were at arming."
    if not files:
        return "Edit the change out, so that the rest of your work stays."
    return f"`{restore}` puts some of the files back as they were at arming. Edit the change out of the others."
