"""What waits for the user, and what they made of it."""

from collections.abc import Iterator

from belay.base.text import one_line, plural
from belay.model.loop import Loop
from belay.model.records import Request
from belay.model.replies.approvals import Decided, Pending
from belay.views import doubts
from belay.views.parts import clock

_FOLDERS_SHOWN = 10


def decided(reply: Pending | Decided) -> str:
    if isinstance(reply, Pending):
        return "\n".join([*_pending(reply), *_elsewhere(reply)])
    lines = list(_answered(reply.requests))
    for loop in reply.accepted:
        lines += [f"belay: {loop.slug} converged, with these doubts accepted", *_doubts(loop, "  ")]
    return "\n".join(lines)


def _answered(requests: tuple[Request, ...]) -> Iterator[str]:
    """The first line names every command, because it is all that Claude gets to see."""
    if not requests:
        return
    actions = "; and of: ".join(one_line(request.action, 2000) for request in requests)
    if requests[0].state == "rejected":
        yield f"belay: the user rejected the run of: {actions}"
        yield "If Claude tries again in that loop, it is told that you said no."
        return
    folders = " and ".join(dict.fromkeys(one_line(request.cwd, 200) for request in requests))
    yield f"belay: the user approved one run of: {actions}"
    yield f"Claude may now run {'it' if len(requests) == 1 else 'each'} once, in {folders}. Tell it to go ahead."


def _pending(reply: Pending) -> Iterator[str]:
    total = len(reply.requests) + len(reply.reviews)
    if not total:
        yield f"belay: nothing waits for your approval{' here' if reply.elsewhere else ''}."
        return
    yield f"belay: {plural(total, 'item')} to approve, with /belay-approve ID... or `belay approve ID...`"
    for request in reply.requests:
        yield f"  {request.id}  {request.action}"
        yield f"    {request.reason}"
        yield f"    {clock(request.at)}, in {one_line(request.cwd, 200)}"
    for loop in reply.reviews:
        yield f"  {loop.slug}  its checks pass, but it needs your review"
        yield from _doubts(loop, "    ")
    if reply.requests:
        yield "/belay-reject ID... turns a request down."


def _elsewhere(reply: Pending) -> Iterator[str]:
    if reply.elsewhere:
        yield "In other folders, where `belay approve` lists them:"
    for folder, count in list(reply.elsewhere.items())[:_FOLDERS_SHOWN]:
        yield f"  {plural(count, 'item')} in {one_line(folder, 200)}"
    if len(reply.elsewhere) > _FOLDERS_SHOWN:
        yield f"  and more in {plural(len(reply.elsewhere) - _FOLDERS_SHOWN, 'folder')}"


def _doubts(loop: Loop, indent: str) -> list[str]:
    return [indent + line for line in doubts.for_approval(loop)]
