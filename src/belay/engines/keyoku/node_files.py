"""Take over the pauses, counts and dismissals of the Node belay, once. Its files are only read."""

import time

from belay.base import jsonish, paths
from belay.base.jsonish import Json, items, number, string, table
from belay.model.loop import Loop, Place
from belay.store import loops, markers, proposals, sessions
from belay.store.connection import Store


def take_over(store: Store) -> None:
    now = time.time()
    if (saved := _read("loops.json")).get("writer") != markers.WRITER:
        for goal_id, entry in table(saved.get("loops")).items():
            loops.save(store, _loop(goal_id, table(entry), now))
    for session_id, entry in table(_read("state.json").get("sessions")).items():
        counts = table(entry)
        sessions.update(
            store,
            session_id,
            goal_id=string(counts.get("goalId")),
            goal_holds=int(number(counts.get("continuations")) or 0),
            stale_spent=counts.get("staleBlocked") is True,
        )
    for proposal in map(table, items(_read("proposals.json").get("proposals"))):
        if proposal.get("status") in ("dismissed", "armed"):
            proposals.set_status(store, string(proposal.get("id")), proposal["status"], now=now)
    store.touched.clear()  # its loops.json already says all this


def _read(name: str) -> Json:
    return table(jsonish.read(paths.belay_dir() / name))


def _loop(goal_id: str, entry: Json, now: float) -> Loop:
    loop = Loop(
        id=goal_id,
        slug=goal_id,
        engine="keyoku",
        place=Place(session_id=string(entry.get("session_id")) or None, cwd=string(entry.get("cwd"))),
        armed_at=number(entry.get("armed_at")) or now,
        armed_by=(string(entry.get("armed_by")) or "model") if entry.get("armed") else None,
        changed_at=now,
    )
    paused_at = number(entry.get("paused_at")) or now
    paused = loop.after("pause", "user", now=paused_at, cause="user", note=string(entry.get("note")))
    return paused if paused and entry.get("paused") is True else loop
