"""`belay report --json`."""

from belay.base.jsonish import Json
from belay.model.doubt import Doubt
from belay.model.records import Round
from belay.model.replies.report import Report
from belay.views.released import parts

_LISTED = 200


def report(report: Report) -> Json:
    loop, changed = report.loop, report.changed
    return {
        **parts.named(loop),
        "objective": loop.spec.objective,
        "status": loop.state,
        "cause": loop.cause or None,
        "note": loop.note or None,
        "cwd": loop.cwd,
        "holds": loop.totals.holds,
        "max_holds": loop.bounds.max_holds,
        "elapsed_s": round(report.elapsed_s, 1),
        "cost": round(loop.totals.spent, 2),
        "passed_at_arming": loop.progress.passed_at_arming,
        "tests_protected": not loop.options.allow_test_edits,
        "rounds": [_round(round_) for round_ in report.rounds],
        "last_failure": _failure(report.last_failure) if report.last_failure else None,
        "weakened": [_doubt(doubt) for doubt in report.doubts],
        "gate": [{"at": row.at, "answer": row.answer, "action": row.excerpt} for row in report.gate],
        "waiting": [parts.request(request) for request in report.waiting],
        "changed_files": changed and [{"change": file.change, "path": file.path} for file in changed[:_LISTED]],
        "changed_total": None if changed is None else len(changed),
        "restore": report.restore,
    }


def _round(round_: Round) -> Json:
    checks = [parts.result(result) for result in round_.results]
    return {"number": round_.number, "at": round_.at, "occasion": round_.occasion, "checks": checks}


def _failure(round_: Round) -> Json:
    checks = [parts.result(result, output=True) for result in round_.results if not result.passed]
    return {"round": round_.number, "checks": checks}


def _doubt(doubt: Doubt) -> Json:
    return {
        "kind": doubt.kind,
        "path": doubt.path,
        "what": doubt.what,
        "diff": doubt.diff,
        "restorable": doubt.restorable,
    }
