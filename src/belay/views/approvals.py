"""What waits for the user, and what they made of it."""

from belay.base.text import one_line, plural
from belay.model.loop import Loop
from belay.model.replies.approvals import Accepted, Approved, Pending
from belay.views.parts import clock


def approved(reply: Pending | Approved | Accepted) -> str:
    match reply:
        case Pending():
            return _pending(reply)
        case Approved(request):
            where = f"Claude may now run it once, in {one_line(request.cwd, 200)}. Tell it to go ahead."
            return f"belay: the user approved one run of: {request.action}\n{where}"
        case Accepted(loop):
            headline = f"belay: {loop.slug} converged, with these changes to its checks accepted"
            return "\n".join([headline, *_doubts(loop, indent="  ")])


def _pending(reply: Pending) -> str:
    total = len(reply.requests) + len(reply.reviews)
    if not total:
        return "belay: nothing waits for your approval."
    lines = [f"belay: {plural(total, 'item')} to approve, with /belay-approve ID or `belay approve ID`"]
    for request in reply.requests:
        where = f"{clock(request.at)}, in {one_line(request.cwd, 200)}"
        lines += [f"  {request.id}  {request.action}", f"    {request.reason}", f"    {where}"]
    for loop in reply.reviews:
        lines += [f"  {loop.slug}  its checks pass, but were weakened", *_doubts(loop, indent="    ")]
    return "\n".join(lines)


def _doubts(loop: Loop, *, indent: str) -> list[str]:
    return [indent + one_line(doubt.line(), 200) for doubt in loop.progress.findings.doubts[:10]]
