"""What a ruling does to a loop that has `--review`."""

from belay.model.doubt import Doubt
from belay.model.evidence import Ruling
from belay.model.loop import Loop
from belay.model.progress import Scores


def with_review(ruling: Ruling) -> Ruling:
    """Count a request for a review or a rejection, and give an ending that the review caused its doubts."""
    loop, evidence = ruling.loop, ruling.evidence
    counts = loop.counts
    if ruling.verdict.kind == "review-due":
        counts = counts._replace(review_asked=evidence.tree)
    elif ruling.verdict.kind == "review-rejected":
        counts = counts._replace(rejections=counts.rejections + 1)
        loop = _without_its_best(loop)
    elif ruling.verdict.kind == "needs-review" and not evidence.findings.doubts:
        evidence = evidence._replace(findings=evidence.findings._replace(doubts=_doubts(ruling)))
        loop = loop._replace(progress=loop.progress._replace(findings=evidence.findings))
    return ruling._replace(loop=loop._replace(counts=counts), evidence=evidence)


def _without_its_best(loop: Loop) -> Loop:
    """A metric's rejected round is not the one to beat, or it would be put back over the mended work."""
    scores = loop.progress.scores
    if scores is None:
        return loop
    afresh = Scores(first=scores.first, best=scores.first, first_line=scores.first_line)
    return loop._replace(progress=loop.progress._replace(scores=afresh))


def _doubts(ruling: Ruling) -> tuple[Doubt, ...]:
    progress = ruling.loop.progress
    if progress.review and progress.reviewed_tree == ruling.evidence.tree:
        return tuple(Doubt("review", "", f"the reviewer found: {finding}") for finding in progress.review.findings)
    return (Doubt("review", "", "no reviewer gave an answer on the files as they are"),)
