"""Files derived from the database, for readers that cannot open it: hooks/entry and tokenroom.

armed/sessions/id-ID   the gate is on for this session
armed/ended/id-ID      and goes off when the user next types
armed/follows/id-ID    a link to the marker of another session, whose gate applies here too
armed/quiet/id-ID      its loop has no bound or pattern that needs to see a read-only tool
armed/folders          the folders of the global loops, one a line
caps-off               if newer than config.json, caps need a loop
patterns-off           if newer than config.json, that has no ask patterns
loops.json             the live loops, in the shape that tokenroom reads

$TMPDIR/belay-freed-ID says that the user disarmed while belay could not work. It counts only for as long as that lasts.
"""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import get_args

from belay.base import jsonish, paths
from belay.base.config import Config
from belay.model.loop import EngineName
from belay.model.states import LIVE, RUNNING
from belay.store import tickets

# hooks/entry finds keyoku's loops by keyoku's own focus file, so only belay's need markers.
_GATING = f"state IN ({', '.join(map(repr, LIVE))}) AND engine = 'embedded'"
_GATED = ("sessions", "follows")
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
        tickets.cancel_unless(lambda loop_id: _is_running(store, loop_id))
        with suppress(OSError):  # tokenroom's convenience must not stop a loop from changing state
            _publish_loops_json(store)


def armed(session: str, folders: Iterable[str]) -> bool:
    """Tell whether a loop covers this session, without the database."""
    listed = _folders_file()
    roots = os.fsdecode(listed.read_bytes()).split("\n")[:-1] if os.path.exists(listed) else []
    in_folder = any(f"{folder}/".startswith(root) for folder in folders for root in roots)
    return in_folder or (bool(session) and any(os.path.exists(_marker(kind, session)) for kind in _GATED))


def any_armed() -> bool:
    return any((paths.belay_dir() / "armed").glob("sessions/*")) or _folders_file().exists()


def clear(session: str | None = None) -> None:
    """Remove the markers of the global loops and of one session, or of every session."""
    _folders_file().unlink(missing_ok=True)
    for kind in (*_GATED, "ended", "quiet", "wakes"):
        for marker in [_marker(kind, session)] if session else (paths.belay_dir() / "armed" / kind).glob("*"):
            marker.unlink(missing_ok=True)


def free(session: str) -> None:
    """Let a session's calls through although the gate cannot decide, without writing in the belay folder."""
    with suppress(FileExistsError):
        _freed(session).touch(0o600, exist_ok=False)


def is_freed(session: str) -> bool:
    try:
        return _freed(session).lstat().st_uid == os.getuid()
    except (OSError, ValueError):
        return False


def note_config(config: Config) -> None:
    with suppress(OSError):  # without the markers, hooks only take the slower path
        _set(paths.belay_dir() / "caps-off", present=config.caps_scope != "always")
        _set(paths.belay_dir() / "patterns-off", present=not config.ask_patterns)


def _freed(session: str) -> Path:
    return Path(os.environ.get("TMPDIR") or "/tmp", f"belay-freed-{session.replace('/', '_')}")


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
    def record(query: str) -> jsonish.Json:
        row = store.execute(query, (session,)).fetchone()
        return json.loads(row[0]) if row else {}

    loop = record(f"SELECT record FROM loops WHERE session_id = ? AND {_GATING}")
    lingering = bool(record("SELECT record FROM sessions WHERE id = ? AND lingering"))
    _set(_marker("sessions", session), present=bool(loop) or lingering)
    _set(_marker("ended", session), present=lingering)
    _set(_marker("quiet", session), present=bool(loop) and not _needs_to_see_reads(loop))
    _link(session, record("SELECT record FROM sessions WHERE id = ? AND NOT ended").get("follows"))
    if is_freed(session):
        _freed(session).unlink()


def _needs_to_see_reads(loop: jsonish.Json) -> bool:
    bounds = loop["spec"]["bounds"]
    return bool(bounds["max_time_s"] is not None or bounds["max_cost"] is not None or loop["place"]["ask_patterns"])


def _link(session: str, lead: str | None) -> None:
    """The link dangles while the lead has no gate, so it needs no upkeep."""
    link = _marker("follows", session)
    if lead is None:
        link.unlink(missing_ok=True)
    elif not link.is_symlink():
        paths.private_dir("armed", "follows")
        link.symlink_to(Path("../sessions", _marker("sessions", lead).name))


def _is_running(store: sqlite3.Connection, loop_id: str) -> bool:
    row = store.execute("SELECT state FROM loops WHERE id = ?", (loop_id,)).fetchone()
    return row is not None and row[0] in RUNNING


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
