"""`belay restore --json`, the `belay_restore` tool, and `belay diff --json`."""

from belay.base.jsonish import Json
from belay.model.replies.restores import Diff, Restored

_LISTED = 500


def restored(reply: Restored) -> Json:
    changed = reply.written + reply.removed
    return {
        "ok": reply.is_complete,
        "slug": reply.slug,
        "count": len(changed),
        "restored": list(changed[:_LISTED]),
        "removed": list(reply.removed[:_LISTED]),
        "left": [{"path": left.path, "why": left.why} for left in reply.left[:_LISTED]],
        "replaced_kept_in": reply.before if reply.undo else None,
        "undo": reply.undo,
        "warnings": list(reply.warnings),
    }


def diff(reply: Diff) -> Json:
    files = [
        {
            "path": file.path,
            "change": file.change,
            "ignored": file.ignored,
            "added": file.added,
            "removed": file.removed,
        }
        for file in reply.files
    ]
    return {
        "slug": reply.slug,
        "from": reply.old.checkpoint,
        "to": reply.new.checkpoint,
        "files": files,
        "diff": None if reply.patch is None else reply.patch.decode(errors="replace"),
    }
