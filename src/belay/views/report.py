"""A loop's record, for the terminal or for a pull request."""

import re
from collections.abc import Sequence

from belay.base.jsonish import Json
from belay.base.masking import mask
from belay.base.text import clean, duration, one_line, plural
from belay.model.replies.report import Report
from belay.views.parts import FAIL, PASS, check_lines, clock, columns
from belay.views.released import report as released
from belay.views.states import wording

_ROUNDS = 12
_LISTED = 20
_GATE = {"ask": "asked", "deny": "denied", "approved": "approved"}


def report(record: Report) -> str:
    fields = released.report(record)
    lines = [f"belay: {fields['slug']} {_outcome(fields)}", f"Objective: {one_line(fields['objective'], 400)}"]
    lines += [*_remarks(fields), "", *columns(_grid(fields, width=28), indent="")]
    if failure := fields["last_failure"]:
        lines += ["", f"Last failure, in round {failure['round']}", *_failure_lines(record)]
    if fields["weakened"]:
        lines += ["", "Changes to the checks"]
        for change in fields["weakened"][:_LISTED]:
            lines.append(f"  {one_line(change['path'], 200)}: {one_line(change['what'], 200)}")
        lines += [f"    | {line}" for line in _diffs(fields).splitlines()]
    if fields["gate"]:
        stops = [(clock(stop["at"]), _GATE[stop["answer"]], stop["action"]) for stop in fields["gate"][-_LISTED:]]
        lines += ["", "The gate", *columns(stops)]
    if fields["waiting"]:
        lines += ["", "Waiting for you (/belay-approve ID)"]
        lines += [f"  {request['id']}  {request['action']}" for request in fields["waiting"]]
    if fields["changed_files"]:
        files = [(file["change"], one_line(file["path"], 200)) for file in fields["changed_files"][:_LISTED]]
        lines += ["", _changed(fields), *columns(files)]
    if fields["restore"]:
        lines += ["", "To put every file back as it was at arming", f"  $ {fields['restore']}"]
    return "\n".join(lines)


def markdown(record: Report) -> str:
    """Users' text goes only into code spans and blocks, masked and without this machine's folders."""
    fields = released.report(record)

    def shared(text: str) -> str:
        return mask(clean(text)).replace(f"{fields['cwd']}/", "")

    def span(text: str) -> str:
        text = one_line(shared(text), 400)
        ticks = _longer_than_any_run(text, 1)
        return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"

    def block(text: str, language: str = "text") -> list[str]:
        fence = _longer_than_any_run(text := shared(text), 3)
        return ["", f"{fence}{language}", text.rstrip("\n"), fence]

    head, *rows = _grid(fields, width=400)
    table = [head, ["---"] * len(head), *([span(name).replace("|", r"\|"), *cells] for name, *cells in rows)]
    lines = [f"### belay: `{fields['slug']}` {_outcome(fields)}", "", f"Objective: {span(fields['objective'])}"]
    lines += [
        *(f"\n{remark}" for remark in _remarks(fields, notes=False)),
        "",
        *(f"| {' | '.join(row)} |" for row in table),
    ]
    if failure := fields["last_failure"]:
        lines += ["", f"#### Last failure, in round {failure['round']}"]
        for check in failure["checks"]:
            lines += ["", f"{span(check['description'])}: {span(check['detail'])}"]
            lines += block(check["output"]) if check["output"] else []
    if fields["weakened"]:
        changes = [f"- {span(change['path'])}: {span(change['what'])}" for change in fields["weakened"][:_LISTED]]
        lines += ["", "#### Changes to the checks", "", *changes, *block(_diffs(fields), "diff")]
    if fields["gate"]:
        stops = [f"- {_GATE[stop['answer']]}: {span(stop['action'])}" for stop in fields["gate"][-_LISTED:]]
        lines += ["", "#### The gate", "", *stops]
    if fields["changed_files"]:
        files = [f"- {file['change']}: {span(file['path'])}" for file in fields["changed_files"][:_LISTED]]
        lines += ["", f"#### {_changed(fields)}", "", *files]
    return "\n".join(lines)


def _failure_lines(record: Report) -> list[str]:
    results = record.last_failure.results if record.last_failure else ()
    return check_lines([result for result in results if not result.passed], record.loop.checks, output=True)


def _outcome(report: Json) -> str:
    ending = wording(report["status"]).outcome
    cost = f", ${report['cost']:.2f}" if report["cost"] else ""
    return f"{ending} ({plural(report['holds'], 'hold')}, {duration(report['elapsed_s'])}{cost})"


def _remarks(report: Json, *, notes: bool = True) -> list[str]:
    remarks = {
        "The checks already passed at arming, so they cannot tell that this work is done.": report["passed_at_arming"],
        "Test edits were allowed, so the checks may prove less than they did.": not report["tests_protected"],
        f"It ran out of {report['cause']}.": report["status"] == "exhausted",
        "The user accepted changes that weaken the checks.": report["status"] == "converged" and report["weakened"],
        f"Note: {one_line(report['note'] or '', 200)}": notes and report["note"],
    }
    return [remark for remark, applies in remarks.items() if applies]


def _grid(report: Json, *, width: int) -> list[Sequence[str]]:
    """Checks down, the latest rounds across. Round 0 is the run at arming."""
    rounds = report["rounds"][-_ROUNDS:]
    by_check = zip(*(round_["checks"] for round_ in rounds), strict=True)
    return [
        ["Check, by round", *(str(round_["number"]) for round_ in rounds), "Took"],
        *(
            [
                one_line(results[-1]["description"], width),
                *(PASS if result["passed"] else FAIL for result in results),
                duration(results[-1]["duration_s"]),
            ]
            for results in by_check
        ),
    ]


def _diffs(report: Json) -> str:
    return "\n".join(dict.fromkeys(change["diff"].rstrip("\n") for change in report["weakened"][:_LISTED]))


def _changed(report: Json) -> str:
    shown = f" (the first {_LISTED})" if report["changed_total"] > _LISTED else ""
    return f"{plural(report['changed_total'], 'file')} changed{shown}"


def _longer_than_any_run(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
