"""Judge a converged loop again if its turn goes on and changes files, as it does when another Stop hook blocks."""

from belay.engines.context import Context
from belay.engines.registry import engine_of
from belay.model.loop import Loop
from belay.store import loops, transitions


def reopen_if_changed(context: Context, ended: Loop | None) -> Loop | None:
    """Return the loop, active again, or None if its ending stands. *ended* is the one whose gate is still on."""
    if not ended or not engine_of(ended).runs_checks or not ended.allows("reopen", "belay"):
        return None
    if ended.session_id not in (None, context.caller.session_id):  # a teammate or a fork has only its gate
        return None
    from belay.engines.embedded import saving, verdict

    with verdict.own_files(context, ended):
        if saving.fingerprint(ended) == ended.progress.tree:
            return None
    with context.store.transaction():
        if loops.get(context.store, ended.id) != ended:
            return None
        return transitions.apply(context.store, ended, "reopen", "belay", session_id=context.caller.session_id)
