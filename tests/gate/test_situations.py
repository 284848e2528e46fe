"""Commands whose answer depends on the files around them. They are data, never run, and model-labelled."""

import json
from pathlib import Path

import pytest

from belay.gate.judge import Place, judge_command

ROWS = Path(__file__).with_name("situations.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(row) for row in ROWS]


class EverythingHeld:
    """A checkpoint that holds the whole project, all of it the user's uncommitted work."""

    def watches(self, path):
        return True

    def coverage(self, path):
        return "held"

    def had_uncommitted_work(self, path):
        return True


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["command"][:50])
def test_a_command_gets_its_label_among_its_files(world, case):
    project = world.home / "code/project"
    world.write(project / ".git/HEAD", "ref: refs/heads/main\n")
    for name, text in case.get("files", {}).items():
        world.write(world.home / name[2:] if name.startswith("~/") else project / name, text)
    found = judge_command(case["command"], Place(str(project), str(project), env=world.env, backup=EverythingHeld()))
    assert bool(found) == (case["expect"] == "ask"), found
