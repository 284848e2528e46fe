"""`--commit`: one commit for each finished task."""

from pathlib import Path

from belay.base.masking import safe
from belay.engines.embedded import saving
from belay.model.loop import Loop
from belay.model.task import Commit

_SUBJECT_CHARS = 72


def commit_task(loop: Loop) -> Commit | None:
    """Commit the files that the current task changed. Return None if the loop was not asked to."""
    if not loop.options.commit:
        return None
    from belay.project import commits  # most loops commit nothing

    checkpoints, start, step = saving.checkpoints(loop), loop.progress.as_found, loop.progress.step
    paths = [change.path for change in checkpoints.changes(start) if not change.ignored]
    as_found = checkpoints.read_many(start, paths)
    subject = safe(step.task.title if step else loop.spec.objective, _SUBJECT_CHARS)
    head = checkpoints.get(start).head
    return commits.commit(Path(loop.cwd), paths, subject, as_found.get, head_as_found=head, env=loop.place.env)
