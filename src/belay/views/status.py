"""`belay status` and /belay-status."""

from belay.base.text import duration, one_line, plural
from belay.model.budget import Budget
from belay.model.evidence import Ruling
from belay.model.replies.status import Status
from belay.views.parts import about, bounds, check_lines, clock, columns, warning_lines
from belay.views.states import wording


def status(status: Status) -> str:
    if ruling := status.ruling:
        checks = check_lines((ruling.evidence.results or ())[:50], ruling.loop.checks)
        lines = [about(ruling.loop, f"is {_state(ruling)}"), *checks]
        rows = _loop_rows(status, ruling)
    else:
        lines = ["belay: no loop is armed here"]
        rows = [("Next", '/belay-loop OBJECTIVE --check "COMMAND" arms one.')]
    rows += [
        ("Budget", _budget(status.budget)),
        ("Caps", _caps(status)),
        ("Left here", f"{', '.join(status.left_behind)} (/belay-resume)" if status.left_behind else ""),
        ("Proposals", f"{status.proposals_open} open (/belay-propose)" if status.proposals_open else ""),
    ]
    return "\n".join([*lines, *columns([row for row in rows if row[1]]), *warning_lines(status.warnings)])


def _state(ruling: Ruling) -> str:
    goal = ruling.evidence.goal
    return one_line(goal.status, 20) if goal and ruling.loop.state != "paused" else ruling.loop.state


def _loop_rows(status: Status, ruling: Ruling) -> list[tuple[str, str]]:
    loop, verdict = ruling.loop, ruling.verdict
    stop = "would be held" if verdict.sends_back else "would be let through"
    gate = "on" if status.gate_on else "off"
    if status.requests_waiting:
        gate += f", with {plural(status.requests_waiting, 'request')} waiting (/belay-approve)"
    return [
        ("Objective", one_line(loop.spec.objective, 300)),
        ("Checked", _checked(ruling)),
        ("Used", bounds(loop, now=ruling.moment.now)),
        ("Holds", f"every session under {one_line(loop.cwd, 200)}" if loop.scope == "global" else ""),
        ("Question" if loop.cause == "question" else "Note", one_line(loop.note, 400)),
        ("A stop", f"{stop} ({verdict.kind})" if loop.state == "active" else ""),
        ("Gate", gate),
        ("Next", wording(loop.state).advice),
    ]


def _checked(ruling: Ruling) -> str:
    if ruling.evidence.assessed_at is None:
        return "never"
    minutes = int((ruling.moment.now - ruling.evidence.assessed_at) / 60)
    return f"{duration(minutes * 60)} ago" if minutes > 0 else "just now"


def _budget(budget: Budget) -> str:
    if budget.left_pct is None:
        why = budget.attribution or ("the last reading is stale" if budget.stale else "")
        return f"unknown: {why}" if why else "unknown"
    return f"{budget.summary()}, resets {clock(budget.resets_at)}" if budget.resets_at else budget.summary()


def _caps(status: Status) -> str:
    caps, config = status.caps, status.config
    if not caps.apply or caps.subagents is None:
        return ""
    counts = [
        (caps.subagents, config.max_parallel, "live subagents"),
        (caps.searches, config.max_web_searches, "searches"),
    ]
    return ", ".join(f"{used} {noun}" if cap is None else f"{used} of {cap} {noun}" for used, cap, noun in counts)
