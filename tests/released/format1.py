"""A belay folder as release 0.1.0 wrote it, with the projects of its loops. record.py makes format1.json."""

import hashlib
import json
import os
import re
import sqlite3
import sys
import time
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

FILE = Path(__file__).with_name("format1.json")

# Each loop's slug, and the state that it was left in. Each has a session of its own, but for the global one.
LOOPS = {
    "converged": "converged",
    "needs-review": "needs-review",
    "stalled": "stalled",
    "exhausted": "exhausted",
    "disarmed": "disarmed",
    "parked": "parked",
    "paused": "paused",
    "global": "active",  # over the folder docs
    "in-git": "active",  # in the folder shop: unattended, held twice, with a queue and cap tallies
    "without-git": "active",  # in the folder plain: held once
}
SESSIONS = {
    name: f"{number:08}-0000-4000-8000-000000000000" for number, name in enumerate([*LOOPS, "keyoku", "draft"], 1)
}


def places(world):
    """Map what differs from one machine to the next to the names that stand for it."""
    return {str(world.root): "<WORLD>", sys.prefix: "<VENV>"}


def request_digest(cwd, action):
    return hashlib.sha256(json.dumps([cwd, action]).encode()).hexdigest()


class Format1:
    """Lays the folder out in a world as if it had been written there just now. No belay has opened it yet."""

    def __init__(self, world):
        self.world = world
        self.recorded = json.loads(FILE.read_text())
        self.replies = self.recorded["replies"]
        self.shift = int(time.time() - self.recorded["at"])
        for folder, stream in self.recorded["repositories"].items():
            self._import_repository(world.root / folder, stream)
        for name, file in self.recorded["files"].items():
            path = world.write(world.root / self._here(name), self._here(file["text"]))
            path.chmod(int(file["mode"], 8))
        self._load_database()

    def folder(self, name):
        return self.world.project / name

    def _here(self, text):
        for place, name in places(self.world).items():
            text = text.replace(name, place)
        return re.sub(r"\d{4}-[\d-]+T[\d:.]+Z", self._moved, text)

    def _moved(self, found):
        moved = datetime.fromisoformat(found[0]) + timedelta(seconds=self.shift)
        return moved.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def _import_repository(self, folder, stream):
        folder.mkdir(parents=True)
        self.world.git("init", "-q", "-b", "main", cwd=folder)
        self.world.git("fast-import", "--quiet", cwd=folder, stdin="\n".join(stream))
        self.world.git("reset", "-q", cwd=folder)

    def _load_database(self):
        from belay.base.processes import birth

        script = self._here("\n".join(self.recorded["database"]))
        script = re.sub(r"<TIME ([\d.]+)>", lambda found: str(float(found[1]) + self.shift), script)
        path = self.world.belay_dir / "belay.db"
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA journal_mode = WAL")
            db.executescript(script)
            db.create_function("request_digest", 2, request_digest)
            db.execute("UPDATE requests SET digest = request_digest(cwd, action)")
            db.execute("UPDATE hosts SET pid = ?, birth = ?", (os.getpid(), birth(os.getpid())))
            db.commit()
        path.chmod(0o600)
        self.world.belay_dir.chmod(0o700)


def read_back(world):
    """Yield everything that the doors tell of the folder, by name."""
    yield "list", world.json("loop", "list")
    yield "log", world.json("log", "--limit", "1000")
    for slug in LOOPS:
        yield f"report {slug}", world.json("report", slug)
    for name in ("in-git", "without-git", "paused", "exhausted", "keyoku"):
        yield f"status {name}", world.json("status", "--session-id", SESSIONS[name])
