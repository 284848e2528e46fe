"""The Stop decision. The hook, `status` and the MCP server all call it, so they agree."""

from belay.base.config import Config
from belay.model import waits
from belay.model.doubt import Doubt
from belay.model.evidence import Evidence, Moment
from belay.model.loop import Loop
from belay.model.states import STATES
from belay.model.verdict import Verdict

STALLED_AT = 5
FLAT_ROUNDS = 5
MAX_REJECTIONS = 2

_CONVERGED = Verdict("converged", "converge")
_NEEDS_REVIEW = Verdict("needs-review", "doubt")
_STALLED = Verdict("stalled", "stall")
_BACKGROUND_WAIT = Verdict("background-wait", "wait", "background")


def decide_stop(loop: Loop, evidence: Evidence, moment: Moment, config: Config) -> Verdict:
    """Return what becomes of this stop. The first row that applies decides; a pass comes before every bound."""
    if verdict := free_pass(loop, moment):
        return verdict
    if _asks_in_vain(loop, moment):
        return Verdict("task-stuck", "pause", "question")
    if evidence.closure:
        return Verdict(evidence.closure)
    obstacle = out_of_means(loop, moment, config) or _unclear(evidence) or _out_of_holds(loop)
    verdict = _doubted(loop, evidence, obstacle) or _finished(loop, evidence, obstacle) or obstacle
    if verdict == _NEEDS_REVIEW and moment.background.has_agent and moment.can_wake and not obstacle:
        return _wait_unless_fruitless(loop, evidence, moment) or verdict  # that agent may yet remove the doubt
    return verdict or _background(loop, evidence, moment) or _stalled(evidence) or Verdict("block")


def free_pass(loop: Loop, moment: Moment) -> Verdict | None:
    """Return the verdict for a stop that needs no evidence, so that no check runs and no hold is spent."""
    if _asks_in_vain(loop, moment):
        return None
    if loop.state == "paused":
        return Verdict("loop-paused")
    if not STATES[loop.state].holds:
        return Verdict(loop.state)
    if moment.plan_mode:
        return Verdict("plan-mode") if moment.attended else Verdict("plan-mode", "pause", "question")
    if moment.background.has_subagent and not waits.is_check_in(loop, now=moment.now):
        return _BACKGROUND_WAIT if moment.can_wake else Verdict("subagent-running")
    return None


def _asks_in_vain(loop: Loop, moment: Moment) -> bool:
    """With nobody there to answer, a plan sets the task aside and goes on."""
    return loop.allows("move-on", "belay") and loop.progress.step is not None and not moment.attended


def out_of_means(loop: Loop, moment: Moment, config: Config) -> Verdict | None:
    """Return the verdict if there is no time, money or quota for more work."""
    return out_of_time_or_money(loop, now=moment.now) or _budget_floor(moment, config)


def out_of_time_or_money(loop: Loop, *, now: float) -> Verdict | None:
    bounds, counts = loop.bounds, loop.counts
    if bounds.max_time_s is not None and now - counts.clock_from >= bounds.max_time_s:
        return Verdict("time-exhausted", "exhaust", "time")
    if bounds.max_cost is not None and counts.spent >= bounds.max_cost:
        return Verdict("cost-exhausted", "exhaust", "cost")
    return None


def _budget_floor(moment: Moment, config: Config) -> Verdict | None:
    budget = moment.budget
    if not budget.is_below(config.budget_floor_pct):
        return None
    resets_soon = budget.window == "5h" and budget.resets_at is not None
    if resets_soon and moment.can_wake and not moment.attended:
        return Verdict("budget-wait", "wait", "budget")
    return Verdict("budget-floor", "pause", "budget")


def _background(loop: Loop, evidence: Evidence, moment: Moment) -> Verdict | None:
    """Wait for other agents, or for anything else once the agent has stopped again with nothing changed."""
    running = moment.background
    if not (running.has_agent or (running.description and evidence.streak > 1)):
        return None
    if not moment.can_wake:
        return Verdict("subagent-running") if running.has_teammate else None
    return _wait_unless_fruitless(loop, evidence, moment) or _STALLED


def _wait_unless_fruitless(loop: Loop, evidence: Evidence, moment: Moment) -> Verdict | None:
    wait = waits.for_background(loop, now=moment.now, unchanged=evidence.streak > 1)
    return _BACKGROUND_WAIT if wait.fruitless + 1 < STALLED_AT else None


def _unclear(evidence: Evidence) -> Verdict | None:
    return Verdict(evidence.unclear) if evidence.unclear else None


def _out_of_holds(loop: Loop) -> Verdict | None:
    if loop.counts.holds >= loop.bounds.max_holds:
        return Verdict("continuations-exhausted", "exhaust", "holds")
    return None


def _stalled(evidence: Evidence) -> Verdict | None:
    return _STALLED if evidence.streak >= STALLED_AT else None


def _doubted(loop: Loop, evidence: Evidence, obstacle: Verdict | None) -> Verdict | None:
    """Each doubt gets one hold. If it stands, or there is no room for a hold, the user has to look."""
    doubts = evidence.findings.doubts
    if not (evidence.passing and doubts):
        return None
    news = set(map(_identity, doubts)) - set(map(_identity, loop.counts.doubts_told))
    return Verdict("weakened") if news and not obstacle else _NEEDS_REVIEW


def _identity(doubt: Doubt) -> tuple[str, str, str]:
    return doubt.kind, doubt.path, doubt.what


def _finished(loop: Loop, evidence: Evidence, obstacle: Verdict | None) -> Verdict | None:
    if loop.spec.metric:
        return _metric_finished(loop, evidence, obstacle)
    return _reviewed(loop, evidence, obstacle) if evidence.passing else None


def _metric_finished(loop: Loop, evidence: Evidence, obstacle: Verdict | None) -> Verdict | None:
    """A metric ends on its best tree: at its target, at a bound, or when it has stopped gaining."""
    metric, scores = loop.spec.metric, loop.progress.scores
    if not (metric and scores):
        return None
    reached = metric.is_reached_by(scores.best) and bool(scores.best_tree)
    is_flat = metric.target is None and loop.counts.flat_rounds >= FLAT_ROUNDS
    at_a_bound = obstacle is not None and obstacle.event == "exhaust"
    if not (reached or is_flat or at_a_bound or _stalled(evidence)):
        return None
    on_best_tree = evidence.passing and evidence.score is not None and evidence.score.is_best
    if scores.best_tree and not (on_best_tree or loop.counts.asked_for_best):
        return Verdict("restore-best")
    # The best files may give another number by now, if the gain was noise or lay outside them.
    readings = (scores.best, evidence.score.value if evidence.score else scores.first)
    improved = all(metric.beats(value, scores.first) for value in readings) or loop.options.allow_passing
    if on_best_tree and improved and (reached or metric.target is None):
        return _reviewed(loop, evidence, obstacle)
    return obstacle or _STALLED


def _reviewed(loop: Loop, evidence: Evidence, obstacle: Verdict | None) -> Verdict:
    """With --review, the work converges only once a reviewer has approved this very tree."""
    if not loop.options.review:
        return _CONVERGED
    review = loop.progress.review
    if review is None or loop.progress.reviewed_tree != evidence.tree:
        was_asked = loop.counts.review_asked == evidence.tree
        return _NEEDS_REVIEW if was_asked or obstacle else Verdict("review-due")
    if review.approved:
        return _CONVERGED
    is_last = loop.counts.rejections + 1 >= MAX_REJECTIONS
    return _NEEDS_REVIEW if is_last or obstacle else Verdict("review-rejected")
