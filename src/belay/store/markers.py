"""Files derived from the database, for readers that cannot open it: hooks/entry and tokenroom.

armed/sessions/id-ID   the gate is on for this session
armed/ended/id-ID      and goes off when the user next types
armed/folders          the folders of the global loops, one a line
caps-off               if newer than config.json, caps need a loop
loops.json             the live loops, in the shape that tokenroom reads
"""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import get_args

from belay.base import jsonish, paths
from belay.model.loop import EngineName
from belay.model.states import LIVE

# hooks/entry finds keyoku's loops by keyoku's own focus file, so only belay's need markers.
_GATING = f"state IN ({', '.join(map(repr, LIVE))}) AND engine = 'embedded'"
_LISTED_LOOPS = 100
WRITER = "belay-claude"


def publish(store: sqlite3.Connection, sessions: Collection[str | None]) -> None:
    """Bring the markers of *sessions* in line with the database. None stands for the global loops."""
    for session in sessions:
        if session is None:
            _publish_folders(store)
        else:
            _publish_session(store, session)
    if sessions:
        with suppress(OSError):  # tokenroom's convenience must not stop a loop from changing state
            _publish_loops_json(store)


def armed(session: str, folders: Iterable[str]) -> bool:
    """Tell whether a loop covers this session, without the database."""
    listed = _folders_file()
    roots = os.fsdecode(listed.read_bytes()).split("\n")[:-1] if os.path.exists(listed) else []
    in_folder = any(f"{folder}/".startswith(root) for folder in folders for root in roots)
    return in_folder or (bool(session) and os.path.exists(_marker("sessions", session)))


def any_armed() -> bool:
    return any((paths.belay_dir() / "armed").glob("sessions/*")) or _folders_file().exists()


def clear(session: str | None = None) -> None:
    """Remove the markers of the global loops and of one session, or of every session."""
    _folders_file().unlink(missing_ok=True)
    for kind in ("sessions", "ended"):
        for marker in [_marker(kind, session)] if session else (paths.belay_dir() / "armed" / kind).glob("*"):
            marker.unlink(missing_ok=True)


def note_caps_scope(scope: str) -> None:
    with suppress(OSError):  # without the marker, hooks only take the slower path
        _set(paths.belay_dir() / "caps-off", present=scope != "always")


def _marker(kind: str, session: str) -> Path:
    return paths.belay_dir() / "armed" / kind / f"id-{session.replace('/', '_')}"


def _folders_file() -> Path:
    return paths.belay_dir() / "armed" / "folders"


def _set(marker: Path, *, present: bool) -> None:
    if present:
        paths.private_dir(*marker.parent.relative_to(paths.belay_dir()).parts)
        marker.touch(0o600)
    else:
        marker.unlink(missing_ok=True)


def _publish_session(store: sqlite3.Connection, session: str) -> None:
    def found(query: str) -> bool:
        return store.execute(query, (session,)).fetchone() is not None

    live = found(f"SELECT 1 FROM loops WHERE session_id = ? AND {_GATING}")
    lingering = found("SELECT 1 FROM sessions WHERE id = ? AND lingering")
    _set(_marker("sessions", session), present=live or lingering)
    _set(_marker("ended", session), present=lingering)


def _publish_folders(store: sqlite3.Connection) -> None:
    rows = store.execute(f"SELECT cwd FROM loops WHERE session_id IS NULL AND {_GATING}")
    # A name with a newline is cut there. The shorter prefix matches more sessions, and the hook sorts them out.
    lines = "".join(f"{cwd.rstrip('/')}/".partition("\n")[0] + "\n" for (cwd,) in rows)
    if lines:
        paths.private_dir("armed")
        paths.write_private(_folders_file(), lines)
    else:
        _folders_file().unlink(missing_ok=True)


def _live_loops(store: sqlite3.Connection) -> Iterator[jsonish.Json]:
    query = "SELECT record FROM loops WHERE state = ? AND engine = ? ORDER BY changed_at DESC LIMIT ?"
    for state in LIVE:
        for engine in get_args(EngineName):
            for (record,) in store.execute(query, (state, engine, _LISTED_LOOPS)):
                yield json.loads(record)


def _for_tokenroom(loop: jsonish.Json) -> jsonish.Json:
    place = loop["place"]
    return {
        "armed": loop["armed_by"] is not None,
        "paused": loop["state"] == "paused",
        "armed_at": int(loop["armed_at"]),
        "armed_by": loop["armed_by"],
        "loop_scope": "session" if place["session_id"] else "global",
        "session_id": place["session_id"],
        "cwd": place["cwd"],
    }


def _publish_loops_json(store: sqlite3.Connection) -> None:
    path = paths.belay_dir() / "loops.json"
    loops = {loop["id"]: _for_tokenroom(loop) for loop in _live_loops(store)}
    current = jsonish.table(jsonish.read(path))
    if current.get("loops", {}) == loops:
        return
    if path.exists() and current.get("writer") != WRITER:
        path.rename(path.with_name("loops.node.json"))
    paths.write_private(path, json.dumps({"writer": WRITER, "loops": loops}))
