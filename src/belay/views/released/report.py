"""`belay report --json`."""

from belay.base.jsonish import Json
from belay.model.check import Check
from belay.model.doubt import Doubt
from belay.model.progress import Step
from belay.model.records import Happening, Round
from belay.model.replies.report import ChangedFile, Report
from belay.model.replies.restores import Loss
from belay.model.task import Commit
from belay.views.released import parts

_LISTED = 200


def report(report: Report) -> Json:
    loop, work = report.loop, report.work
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
        "changed_files": [_file(file) for file in work.files[:_LISTED]] if work else None,
        "changed_total": len(work.files) if work else None,
        "not_in_git": [_loss(loss) for loss in work.losses[:_LISTED]] if work else [],
        "branch": work.branch if work else None,
        "worktree": work.worktree if work else None,
        "commits": [{"id": commit.id, "subject": commit.subject} for commit in work.commits] if work else [],
        "checks": [_check(check) for check in report.checks],
        "tasks": [_task(step) for step in report.steps],
        "metric": _metric(report),
        "closing_words": loop.progress.closing_words or None,
        "notes": list(loop.progress.findings.notes),
        "journal": [_happening(happening) for happening in report.journal],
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


def _file(file: ChangedFile) -> Json:
    return {"change": file.change, "path": file.path, "added": file.added, "removed": file.removed}


def _loss(loss: Loss) -> Json:
    return {"change": loss.change, "path": loss.path, "way_back": loss.way_back, "way_to_last": loss.way_to_last}


def _check(check: Check) -> Json:
    return {"id": check.id, "description": check.description, "command": check.command, "author": check.author}


def _task(step: Step) -> Json:
    commit = step.commit or Commit()
    return {
        "number": step.number,
        "title": step.task.title,
        "status": step.status,
        "holds": step.holds,
        "question": step.question or None,
        "attempts": list(step.attempts),
        "doubts": [_doubt(doubt) for doubt in step.findings.doubts],
        "set_aside_round": step.set_aside,
        "commit": commit.id or None,
        "commit_failure": commit.failure or None,
        "uncommitted": [{"path": file.path, "reason": file.reason} for file in commit.left_out],
    }


def _metric(report: Report) -> Json | None:
    metric, scores = report.loop.spec.metric, report.loop.progress.scores
    if not (metric and scores):
        return None
    return {
        "command": metric.check.command,
        "direction": metric.direction,
        "target": metric.target,
        "first": scores.first,
        "best": scores.best,
        "best_round": scores.best_round,
        "values": [round_.value for round_ in report.rounds if round_.value is not None],
    }


def _happening(happening: Happening) -> Json:
    return {
        "at": happening.at,
        "kind": happening.kind,
        "by": happening.role,
        "status": happening.state,
        "cause": happening.cause or None,
        "note": happening.note or None,
        "paths": list(happening.paths),
        "way_back": happening.way_back or None,
    }
