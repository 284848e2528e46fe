"""`--review`: brief the reviewing subagent, and keep its answer for the tree that it was shown."""

from belay.engines.context import Context
from belay.engines.embedded import saving
from belay.model import review
from belay.model.loop import Loop
from belay.store import loops


def begin(context: Context, loop: Loop) -> str:
    """Note which tree is under review, and return the reviewer's prompt."""
    tree = saving.fingerprint(loop)
    checkpoints, start = saving.checkpoints(loop), loop.progress.start
    now = checkpoints.take().id
    changed = [change.path for change in checkpoints.changes(start, now)]
    prompt = review.briefing(_objective(loop), checkpoints.patch(start, now), changed)
    with context.store.transaction():
        latest = loops.get(context.store, loop.id)
        if latest and latest.progress.reviewed_tree != tree:
            progress = latest.progress._replace(review=None, reviewed_tree=tree)
            loops.save(context.store, latest._replace(progress=progress))
    return prompt


def conclude(context: Context, loop: Loop, answer: str) -> None:
    """Keep the reviewer's last message. A rejection stands until the files change, however many others are asked."""
    heard = review.read_answer(answer)
    with context.store.transaction():
        latest = loops.get(context.store, loop.id)
        if not (heard and latest and latest.progress.reviewed_tree):
            return
        earlier = latest.progress.review
        if earlier is None or earlier.approved:
            loops.save(context.store, latest._replace(progress=latest.progress._replace(review=heard)))


def _objective(loop: Loop) -> str:
    parts = [loop.spec.objective]
    if step := loop.progress.step:
        parts = [step.task.title, step.task.detail]
    if metric := loop.spec.metric:
        parts.append(f"The work should {metric.direction} the number that this prints: {metric.check.command}")
    parts += [f"Constraint: {constraint}" for constraint in loop.spec.constraints]
    return "\n".join(filter(None, parts))
