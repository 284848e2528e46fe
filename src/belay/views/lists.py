"""Lists of loops, proposals, requests and decisions."""

from pathlib import PurePath

from belay.base.jsonish import Json
from belay.base.text import one_line, plural
from belay.operations.proposals.briefing import next_call
from belay.views.parts import clock, columns

LOOP_HEADINGS = ("Loop", "State", "Checks", "Holds", "Waiting", "Project")


def loop_cells(loop: Json) -> tuple[str, ...]:
    embedded = loop["engine"] == "embedded"
    unfocused = not embedded and loop["status"] == "active" and not loop["focused"]
    return (
        loop["slug"],
        "paused" if loop["paused"] else "unfocused" if unfocused else loop["status"],
        f"{loop['passing']}/{loop['checks']}" if embedded else "keyoku",
        f"{loop['continuations']}/{loop['maxIterations']}" if embedded else str(loop["continuations"]),
        str(loop.get("waiting") or ""),
        one_line(PurePath(loop["cwd"]).name, 16),
    )


def loops_text(reply: Json) -> str:
    if not reply["total"]:
        return "belay: there are no loops yet. /belay-loop arms one."
    table = columns([LOOP_HEADINGS, *map(loop_cells, reply["loops"])], indent="")
    return "\n".join([f"belay: {plural(reply['total'], 'loop')}", *table, *_more(reply)])


def proposals_text(reply: Json) -> str:
    if "id" in reply:
        return f"belay: proposal {reply['id']} is dismissed until its signal changes."
    if not reply["total"]:
        return "belay: there are no proposals."
    lines = [f"belay: {plural(reply['total'], 'proposal')}. Ask Claude to take one up, or use --dismiss ID."]
    for proposal in reply["proposals"]:
        status = "" if proposal["status"] == "open" else f" ({proposal['status']})"
        lines += [f"  {proposal['id']}  {proposal['kind']}{status}", f"    {proposal['summary']}"]
        lines += [f"    {one_line(call, 400)}"] if not status and (call := next_call(proposal)) else []
    return "\n".join(lines + _more(reply))


def pending_text(reply: Json) -> str:
    total = len(reply["requests"]) + len(reply["reviews"])
    if not total:
        return "belay: nothing waits for your approval."
    lines = [f"belay: {plural(total, 'item')} to approve, with /belay-approve ID or `belay approve ID`"]
    for request in reply["requests"]:
        where = f"{clock(request['at'])}, in {one_line(request['cwd'], 200)}"
        lines += [f"  {request['id']}  {request['action']}", f"    {request['reason']}", f"    {where}"]
    for review in reply["reviews"]:
        lines.append(f"  {review['slug']}  its checks pass, but were weakened")
        lines += [f"    {one_line(change, 200)}" for change in review["weakened"][:10]]
    return "\n".join(lines)


def log_text(reply: Json) -> str:
    if not reply["entries"]:
        return "belay: no decision matches."
    lines = []
    for entry in reply["entries"]:
        session = one_line(entry["session_id"] or "-", 200)[:8]
        lines += [f"{clock(entry['at'])}  {session}  {entry['policy']} {entry['answer']}: {entry['reason']}"]
        lines += [f"    | {one_line(entry['excerpt'], 72)}"] if entry["excerpt"] else []
    return "\n".join(lines)


def _more(reply: Json) -> list[str]:
    return [f"For more, add --offset {reply['next_offset']}."] if "next_offset" in reply else []
