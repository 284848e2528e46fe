"""`belay status` and /belay-status."""

from belay.base.text import duration, one_line, plural
from belay.model.budget import Budget
from belay.model.evidence import Ruling
from belay.model.loop import Loop
from belay.model.replies.status import Status, Unseen
from belay.model.states import ENDINGS
from belay.views.parts import about, bounds, check_lines, clock, columns, metric_progress, tasks_done, warning_lines
from belay.views.states import reason, wording
from belay.views.waits import awaited

_PROOF_OWED = "still owed: no check has failed without the work"


def status(status: Status) -> str:
    if ruling := status.ruling:
        evidence = ruling.evidence
        checks = check_lines((evidence.results or ())[:50], ruling.loop.checks, baseline=evidence.baseline)
        lines = [about(ruling.loop, _state(ruling)), *checks]
        rows = _loop_rows(status, ruling)
    else:
        lines = ["belay: no loop is armed here"]
        rows = [
            ("For you", unseen(status.unseen) if status.unseen else ""),
            ("Next", '/belay-loop OBJECTIVE --check "COMMAND" arms one.'),
        ]
    rows += [
        ("Budget", _budget(status.budget)),
        ("Caps", _caps(status)),
        ("Left here", f"{', '.join(status.left_behind)} (/belay-resume)" if status.left_behind else ""),
        ("Proposals", f"{status.proposals_open} open (/belay-propose)" if status.proposals_open else ""),
    ]
    return "\n".join([*lines, *columns([row for row in rows if row[1]]), *warning_lines(status.warnings)])


def unseen(found: Unseen) -> str:
    """Return the one line that a session with no loop of its own gets about another's."""
    loop = found.loop
    news = []
    if loop.cause == "question":
        news.append("has a question for you")
    elif loop.state in ENDINGS and loop.unfinished:
        news.append(f"ended as {loop.state}")
    if found.requests:
        news.append(f"has {plural(found.requests, 'call')} waiting for your approval")
    slug = one_line(loop.slug, 64)
    return f"{slug} {' and '.join(news)}. See /belay-report {slug}"


def _state(ruling: Ruling) -> str:
    goal = ruling.evidence.goal
    if ruling.loop.state == "waiting":
        return f"is {awaited(ruling.loop)}"
    state = one_line(goal.status, 20) if goal and ruling.loop.state != "paused" else ruling.loop.state
    return {"converged": "has converged", "needs-review": "needs review"}.get(state, f"is {state}")


def _loop_rows(status: Status, ruling: Ruling) -> list[tuple[str, str]]:
    loop, verdict = ruling.loop, ruling.verdict
    stop = "would be held" if verdict.sends_back else "would be let through"
    gate = "on" if status.gate_on else "off"
    if status.requests_waiting:
        gate += f", with {plural(status.requests_waiting, 'request')} waiting (/belay-approve)"
    return [
        ("Objective", one_line(loop.spec.objective, 300)),
        ("Task", _task(loop)),
        ("Metric", metric_progress(loop)),
        ("Proof", _PROOF_OWED if loop.is_live and loop.owes_proof and not ruling.evidence.goal else ""),
        ("Checked", _checked(ruling)),
        ("Used", _used(loop, now=ruling.moment.now)),
        ("Holds", f"every session under {one_line(loop.cwd, 200)}" if loop.scope == "global" else ""),
        ("Question", one_line(loop.note, 400)) if loop.cause == "question" else ("Why", reason(loop.cause, loop.note)),
        ("A stop", f"{stop} ({verdict.kind})" if loop.state == "active" else ""),
        ("Gate", gate),
        ("Next", _advice(loop)),
    ]


def _used(loop: Loop, *, now: float) -> str:
    """Holds are bounded for each task, so a plan that has ended gives its total."""
    if loop.spec.plan and not loop.progress.step:
        return f"{plural(loop.totals.holds, 'hold')} in {duration(loop.changed_at - loop.totals.since)}"
    return bounds(loop, now=now)


def _task(loop: Loop) -> str:
    step = loop.progress.step
    if not (step and loop.unfinished):
        return tasks_done(loop)
    return f"{step.number}. {one_line(step.task.title)} ({tasks_done(loop)})"


def _advice(loop: Loop) -> str:
    if loop.cause == "question":
        return "Answer with /belay-resume TEXT."
    return wording(loop.state).advice.replace("LOOP", one_line(loop.slug, 64))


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
