"""`belay status` and /belay-status."""

from belay.base.jsonish import Json
from belay.base.text import duration, one_line, plural
from belay.views.parts import check_line, clock, columns, warning_lines

_NEXT = {
    "active": "",
    "paused": "/belay-resume continues.",
    "parked": "Its session is over. /belay-resume takes it over.",
    "converged": "/belay-report has the record.",
    "needs-review": "The checks were weakened. See /belay-report, then /belay-approve or /belay-resume.",
    "stalled": "Not done. See /belay-report, give Claude a hint, then /belay-resume.",
    "exhausted": "Not done. /belay-resume gives it more.",
}


def status_text(status: Json) -> str:
    goal, loop = status["goal"], status["loop"] or {}
    if goal:
        state = "paused" if loop.get("paused") else goal["status"]
        lines = [f"belay: {goal['slug']} is {state}", *(f"  {check_line(check)}" for check in goal["checks"])]
        rows = _loop_rows(status, goal, loop, state)
    else:
        lines = ["belay: no loop is armed here"]
        rows = [("Next", '/belay-loop OBJECTIVE --check "COMMAND" arms one.')]
    rows += [
        ("Budget", _budget(status["budget"])),
        ("Caps", _caps(status["caps"])),
        ("Left here", ", ".join(status["left_behind"]) and f"{', '.join(status['left_behind'])} (/belay-resume)"),
        ("Proposals", f"{status['proposals_open']} open (/belay-propose)" if status["proposals_open"] else ""),
    ]
    return "\n".join([*lines, *columns([row for row in rows if row[1]]), *warning_lines(status["warnings"])])


def bounds(status: Json) -> str:
    loop, counters = status["loop"] or {}, status["counters"]
    used = [f"{counters['continuations'] or 0} of {counters['max']} holds"]
    if loop.get("max_time_s"):
        used.append(f"{duration(loop['elapsed_s'])} of {duration(loop['max_time_s'])}")
    if loop.get("max_cost"):
        used.append(f"${loop['cost']:.2f} of ${loop['max_cost']:.2f}")
    return ", ".join(used)


def _loop_rows(status: Json, goal: Json, loop: Json, state: str) -> list[tuple[str, str]]:
    verdict, gate, age = status["verdict"], status["gate"], goal["assessment_age_min"]
    stop = "would be held" if verdict["action"] == "block" else "would be let through"
    waiting = f", with {plural(gate['waiting'], 'request')} waiting (/belay-approve)" if gate["waiting"] else ""
    return [
        ("Objective", one_line(goal["objective"], 300)),
        ("Checked", "never" if age is None else f"{duration(age * 60)} ago" if age else "just now"),
        ("Used", bounds(status)),
        ("Holds", f"every session under {one_line(loop['cwd'], 200)}" if loop.get("scope") == "global" else ""),
        ("Note", loop.get("note") or ""),
        ("Doubt", "the checks already passed at arming" if loop.get("passed_at_arming") else ""),
        ("A stop", f"{stop} ({verdict['kind']})" if state == "active" or goal["engine"] == "keyoku" else ""),
        ("Gate", ("on" if gate["on"] else "off") + waiting),
        ("Next", _NEXT.get(state, "") if goal["engine"] == "embedded" or state == "paused" else ""),
    ]


def _budget(budget: Json) -> str:
    if not budget["known"]:
        why = budget["attribution"] or ("the last reading is stale" if budget["stale"] else "")
        return f"unknown: {why}" if why else "unknown"
    resets = f", resets {clock(budget['resets_at'])}" if budget["resets_at"] else ""
    return f"{budget['window']}: {budget['left_pct']:g}% left{resets}"


def _caps(caps: Json) -> str:
    subagents, searches = caps["subagents"], caps["searches"]
    if not caps["apply"] or subagents["live"] is None:
        return ""
    counts = [(subagents["live"], subagents["cap"], "live subagents"), (searches["used"], searches["cap"], "searches")]
    return ", ".join(f"{used} {noun}" if cap is None else f"{used} of {cap} {noun}" for used, cap, noun in counts)
