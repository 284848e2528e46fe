import json
import shutil
import subprocess
from pathlib import Path

import pytest

from belay.operations.install.entries import hooks_in
from world import ROOT


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    """What a clone holds, apart from the tests."""
    copy = tmp_path_factory.mktemp("pristine")
    listed = subprocess.run(
        ["git", "ls-files", "-coz", "--exclude-standard"], cwd=ROOT, capture_output=True, check=True
    )
    for name in map(Path, filter(None, listed.stdout.decode().split("\0"))):
        if name.parts[0] not in ("tests", "bench", "docs") and (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, copy / name, follow_symlinks=False)
    return copy


@pytest.fixture
def clone(world, pristine):
    """A fresh clone, in a folder whose name needs quoting."""
    return shutil.copytree(pristine, world.root / "Zoë's clone", symlinks=True)


class Claude:
    """Claude Code's files in the scratch home."""

    def __init__(self, world):
        self.world = world
        self.settings = world.claude_dir / "settings.json"
        self.state = world.claude_dir / ".claude.json"
        self.link = world.home / ".local/bin/belay"

    def read(self, path=None):
        return json.loads((path or self.settings).read_bytes())

    def edit(self, path=None, **keys):
        self.world.write(path or self.settings, json.dumps(self.read(path) | keys, indent=2))

    def hooks(self, event):
        """The programs that *event* runs and waits for."""
        hooks = hooks_in(self.read())
        return [hook.script for hook in hooks if hook.event == event and not hook.runs_in_background]

    def snapshot(self):
        """Everything in the home but belay's own folder: each path's mode, and its bytes or target."""
        return {
            path: (path.lstat().st_mode, path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes())
            for path in self.world.home.rglob("*")
            if not path.is_relative_to(self.world.belay_dir)
        }


@pytest.fixture
def claude(world):
    return Claude(world)


@pytest.fixture
def program(world):
    """Write a stand-in shell program, and return its path."""

    def write(name, script):
        path = world.write(world.root / "programs" / name, f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    return write
