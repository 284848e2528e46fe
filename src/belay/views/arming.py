"""What the user is told when a loop is armed."""

from belay.base.text import one_line
from belay.model import flags
from belay.model.replies.changes import Armed
from belay.views import doubts, work
from belay.views.parts import bounds, check_lines, columns, warning_lines
from belay.views.tests import judged_by_exit_code


def armed(reply: Armed) -> str:
    ruling = reply.status.ruling
    loop = ruling.loop if ruling else reply.loop
    scope = f" for every session under {one_line(loop.cwd, 200)}" if loop.scope == "global" else ""
    headline = f"belay: armed {one_line(loop.slug, 64)}{scope} ({bounds(loop, now=loop.counts.clock_from)})"
    results = ruling.evidence.results if ruling else None
    checks = [*check_lines(results or (), loop.checks), *judged_by_exit_code(results or (), loop.checks)]
    return "\n".join(
        [headline, *checks, *work.as_armed(loop, reply.plan), *doubts.protected(loop), *warning_lines(reply.warnings)]
    )


def usage() -> str:
    """`/belay-loop --help`: the common flags explained, and the others by name."""
    rows = [(f"{flag.flag} {flag.metavar}".rstrip(), flag.help) for flag in flags.COMMON]
    rare = ", ".join(flag.flag for flag in flags.RARE)
    headline = 'belay: /belay-loop OBJECTIVE --check "COMMAND", with any of'
    return "\n".join([headline, *columns(rows), f"  Also {rare}: see `belay loop create --help`."])
