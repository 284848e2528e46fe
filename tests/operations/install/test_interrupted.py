"""The installer is killed at each step that touches the disk."""

import sys

import pytest

from world import ROOT

# Forks a run for each step, so that the interpreter starts only once.
DRIVER = """
import itertools, json, os, shutil, signal, sys
from functools import partial
from pathlib import Path
from belay.operations.install import files
from belay.operations.install import plan
from belay.operations.install.apply import apply

files.LOCK_STALE_S = 0
home, verb = Path.home(), sys.argv[1]
originals = {home / ".claude/settings.json": b'{\\r\\n\\t"a": [1,2]\\r\\n}', home / ".claude/.claude.json": b'{"b":1}'}

def run(verb):
    apply(partial(getattr(plan, verb), plan.Options()), dry_run=False)

def users_files():
    # A lock may stay behind: Claude Code takes over a stale one.
    found = (path for path in home.rglob("*") if ".belay" not in path.parts and path.suffix != ".lock")
    return {path: path.is_file() and path.read_bytes() for path in found}

def die_at(step):
    steps = itertools.count()
    def watch(event, args):
        writes = event == "open" and args[2] & os.O_CREAT
        if writes or event in ("os.rename", "os.rmdir", "os.symlink", "os.chmod"):
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(watch)

def reset():
    shutil.rmtree(home)
    (home / ".claude").mkdir(parents=True)
    for path, content in originals.items():
        path.write_bytes(content)
    return users_files()

before = reset()
run("install")
installed = users_files()
for step in itertools.count():
    reset()
    if verb == "uninstall":
        run("install")
    if not os.fork():
        die_at(step)
        run(verb)
        os._exit(0)
    if os.wait()[1] == 0:
        break
    for path in originals:
        assert path.read_bytes() in (before[path], installed[path]), step
    run(verb)
    assert users_files() == (installed if verb == "install" else before), step
    run("uninstall")
    assert users_files() == before, step
print(step)
"""


@pytest.mark.parametrize("verb", ["install", "uninstall"])
def test_a_kill_at_any_write_leaves_whole_files_and_a_rerun_completes(world, verb):
    done = world.run(sys.executable, "-c", DRIVER, verb, PYTHONPATH=ROOT / "src")
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 5
