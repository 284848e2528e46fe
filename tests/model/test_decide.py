"""The Stop decision, as a table."""

import pytest

from belay.base.config import Config
from belay.model.budget import Budget
from belay.model.check import Check
from belay.model.decide import decide_stop
from belay.model.doubt import Doubt, Findings
from belay.model.evidence import Evidence, Moment, Score
from belay.model.goal import Goal
from belay.model.loop import Counts, Loop
from belay.model.progress import Progress, Scores, Step
from belay.model.result import Result
from belay.model.review import Review
from belay.model.spec import Bounds, Metric, Options, Spec
from belay.model.task import Task

CHECK = Check("c1", "it", {}, {})
DOUBT = Doubt("tests", "test_it.py", "fails as it was armed")
PASSING = Evidence((Result("c1", "it", True, "passed", "", "", None, 0, ""),), tree="now")
FAILING = Evidence((Result("c1", "it", False, "failed", "exited 1", "", None, 0, "1"),), tree="now")
DOUBTED = PASSING._replace(findings=Findings((DOUBT,)))
AT_BEST = PASSING._replace(score=Score(5, is_best=True))
WORSE = PASSING._replace(score=Score(7))
KEPT = FAILING._replace(goal=Goal("id", "slug"))
NOW = Moment(100)
NO_QUOTA = Moment(100, Budget(left_pct=1))


def loop(state="active", cause="", options=None, progress=None, metric=None, **counts):
    spec = Spec(checks=(CHECK,), metric=metric, bounds=Bounds(3, 1000, 5), options=options or Options())
    return Loop(
        "id", "slug", spec=spec, counts=Counts(**counts), progress=progress or Progress(), state=state, cause=cause
    )


def measured(target=None, best=5, **counts):
    scores = Scores(first=9, best=best, best_round=1, best_tree="best")
    return loop(metric=Metric(CHECK, "minimize", target), progress=Progress(scores=scores), **counts)


def reviewed(review=None, tree="now", **counts):
    return loop(options=Options(review=True), progress=Progress(review=review, reviewed_tree=tree), **counts)


def asking():
    return loop("paused", "question", progress=Progress(step=Step(1, Task("one"))))


ROWS = {
    "a failure is held": (loop(), FAILING, NOW, "block", None),
    "a pass converges": (loop(), PASSING, NOW, "converged", "converge"),
    "no results are no pass": (loop(), Evidence(), NOW, "block", None),
    "paused": (loop("paused", "user"), PASSING, NOW, "loop-paused", None),
    "parked": (loop("parked"), FAILING, NOW, "parked", None),
    "plan mode": (loop(), FAILING, NOW._replace(plan_mode=True), "plan-mode", None),
    "out of holds": (loop(holds=3), FAILING, NOW, "continuations-exhausted", "exhaust"),
    "out of time": (loop(clock_from=-900), FAILING, NOW, "time-exhausted", "exhaust"),
    "out of money": (loop(spent=5), FAILING, NOW, "cost-exhausted", "exhaust"),
    "out of quota": (loop(), FAILING, NO_QUOTA, "budget-floor", "pause"),
    "time comes before quota": (loop(clock_from=-900), FAILING, NO_QUOTA, "time-exhausted", "exhaust"),
    "a pass comes before every bound": (
        loop(holds=3, spent=9, clock_from=-900),
        PASSING,
        NO_QUOTA,
        "converged",
        "converge",
    ),
    "four alike are no stall": (loop(), FAILING._replace(streak=4), NOW, "block", None),
    "five are": (loop(), FAILING._replace(streak=5), NOW, "stalled", "stall"),
    "a doubt gets a hold": (loop(), DOUBTED, NOW, "weakened", None),
    "but only one": (loop(doubts_told=(DOUBT._replace(diff="other"),)), DOUBTED, NOW, "needs-review", "doubt"),
    "and none past a bound": (loop(holds=3), DOUBTED, NOW, "needs-review", "doubt"),
    "a metric goes on": (measured(flat_rounds=4), AT_BEST, NOW, "block", None),
    "until it is flat": (measured(flat_rounds=5), AT_BEST, NOW, "converged", "converge"),
    "or at a bound": (measured(holds=3), AT_BEST, NOW, "converged", "converge"),
    "if it beat the start": (measured(best=9, flat_rounds=5), AT_BEST, NOW, "stalled", "stall"),
    "it ends on its best tree": (measured(flat_rounds=5), WORSE, NOW, "restore-best", None),
    "also from a failing one": (measured(holds=3), FAILING, NOW, "restore-best", None),
    "or not in success": (measured(flat_rounds=5, asked_for_best=True), WORSE, NOW, "stalled", "stall"),
    "a target ends it": (measured(target=5), AT_BEST, NOW, "converged", "converge"),
    "and flat rounds do not": (measured(target=1, flat_rounds=9), AT_BEST, NOW, "block", None),
    "a missed target is no success": (measured(target=1, holds=3), AT_BEST, NOW, "continuations-exhausted", "exhaust"),
    "low quota does not end a metric": (measured(), AT_BEST, NO_QUOTA, "budget-floor", "pause"),
    "a review is asked for": (reviewed(), PASSING, NOW, "review-due", None),
    "once": (reviewed(review_asked="now"), PASSING, NOW, "needs-review", "doubt"),
    "an approval converges": (reviewed(Review(True)), PASSING, NOW, "converged", "converge"),
    "but not of another tree": (reviewed(Review(True), tree="old"), PASSING, NOW, "review-due", None),
    "a rejection is held": (reviewed(Review(False)), PASSING, NOW, "review-rejected", None),
    "the second is not": (reviewed(Review(False), rejections=1), PASSING, NOW, "needs-review", "doubt"),
    "a task's question waits for someone": (asking(), FAILING, NOW, "loop-paused", None),
    "and not for nobody": (asking(), FAILING, NOW._replace(attended=False), "task-stuck", "pause"),
    "a closed goal": (loop(), KEPT._replace(closure="goal-blocked"), NO_QUOTA, "goal-blocked", None),
    "a stale goal": (loop(holds=3), KEPT._replace(unclear="stale-block"), NOW, "stale-block", None),
    "only keyoku converges its goal": (
        loop(),
        PASSING._replace(goal=KEPT.goal, unclear="nothing-unmet"),
        NOW,
        "nothing-unmet",
        None,
    ),
}


@pytest.mark.parametrize(("loop", "evidence", "moment", "kind", "event"), ROWS.values(), ids=ROWS)
def test_the_first_row_that_applies_decides(loop, evidence, moment, kind, event):
    verdict = decide_stop(loop, evidence, moment, Config())
    assert (verdict.kind, verdict.event) == (kind, event)
