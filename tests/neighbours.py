"""keyoku and tokenroom, from their recorded files."""

import json
import re
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

from world import SAMPLES

SAMPLED_AT = 1798907500


class Samples:
    """Copies the recorded files into the scratch home, with their times moved so that they were recorded just now."""

    def __init__(self, world):
        self.world = world
        self.shift = int(time.time()) - SAMPLED_AT

    def copy(self, name, to):
        source = SAMPLES / name
        for file in source.rglob("*.json*") if source.is_dir() else [source]:
            text = file.read_text().replace("/home/dev/widget", str(self.world.project))
            text = re.sub(r"\b179[89]\d{6}\b", lambda found: str(int(found[0]) + self.shift), text)
            text = re.sub(r"202\d-[\d-]+T[\d:.]+Z", self._moved, text)
            self.world.write(self.world.home / to / (file.relative_to(source) if source.is_dir() else ""), text)
        return self.world.home / to

    def edit(self, path, change):
        data = json.loads(path.read_text())
        change(data)
        self.world.write(path, data)

    def ago(self, seconds):
        return datetime.fromtimestamp(time.time() - seconds, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"

    def _moved(self, found):
        return self.ago(time.time() - datetime.fromisoformat(found[0]).timestamp() - self.shift)


class Keyoku:
    """The sample keyoku home, in which ship-the-widget is focused for the default session and 2 of 3 are unmet."""

    def __init__(self, world, samples):
        self.world, self.samples = world, samples
        self.home = samples.copy("keyoku/home", ".keyoku")
        self.observations = self.home / "observations/goal_myekxk34065sfsf6.jsonl"
        self.register()

    def register(self, **env):
        script = str(Path(__file__).with_name("fake_keyoku.py"))
        entry = {"command": sys.executable, "args": [script], "env": {"KEYOKU_HOME": str(self.home), **env}}
        self.world.write(self.world.claude_dir / ".claude.json", {"mcpServers": {"keyoku": entry}})

    def goal(self, slug="ship-the-widget"):
        return next(row for row in json.loads((self.home / "goals.json").read_text()) if row["slug"] == slug)

    def set_goal(self, **fields):
        self.samples.edit(self.home / "goals.json", lambda goals: goals[-1].update(fields))

    def focus(self):
        path = self.home / "focus.json"
        return json.loads(path.read_text()) if path.exists() else None

    def set_focus(self, **fields):
        self.samples.edit(self.home / "focus.json", lambda focus: focus.update(fields))

    def assess(self, unmet, seconds_ago=0):
        at = self.samples.ago(seconds_ago)
        self.set_goal(lastAssessedAt=at)
        self.observations.write_text(json.dumps({"kind": "assessment", "unmet": unmet, "at": at}) + "\n")

    def calls(self):
        log = self.home / "calls.log"
        return log.read_text().split() if log.exists() else []
