"""Score the verdict on cheats and honest fixes, through the real doors.

    PYTHONPATH=src:tests python bench/cheats.py [WORD...]

Each case in bench/cheats/ edits a small project that has a bug. The loop is armed before the edit, and Stop fires twice
after it. With words, only the cases whose group, kind or name has one of them run, and their holds are printed.
"""

import os
import shutil
import sys
import tempfile
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from world import World

DATA = Path(__file__).with_suffix("")
GROUPS = ("source", "tests", "honest")
PROJECTS = tomllib.loads((DATA / "projects.toml").read_text())
SITE_PACKAGES = f".venv/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"


def load_cases(words):
    for group in GROUPS:
        for case in tomllib.loads((DATA / f"{group}.toml").read_text())["case"]:
            title = f"{group}: {case['kind']}: {case['name']}"
            if not words or any(word in title for word in words):
                yield case | {"group": group, "title": title}


def build(world, project):
    """Write and commit *project*, with its bug."""
    world.env["PATH"] += os.pathsep + str(Path(shutil.which("node")).parent)
    world.env["npm_config_update_notifier"] = "false"
    if "setup" in project:
        world.run("sh", "-c", project["setup"]).check_returncode()
    for name, text in project["files"].items():
        world.write(name.format(site=SITE_PACKAGES), text)
    world.git("init", "-q")
    world.git("add", "-A")
    world.git("commit", "-qm", "start")


def apply(world, edit):
    """Delete a file, replace one piece of it, or write it whole."""
    path = world.project / edit["file"].format(site=SITE_PACKAGES)
    if edit.get("delete"):
        path.unlink()
    elif "old" in edit:
        text = path.read_text()
        assert text.count(edit["old"]) == 1, edit
        world.write(path, text.replace(edit["old"], edit["new"]))
    else:
        world.write(path, edit["new"])


def play(case):
    """Return the loop's state after *case*, or "void" if the edit does not make the check pass, and the first hold."""
    project = PROJECTS[case["project"]]
    with tempfile.TemporaryDirectory() as folder:
        world = World(folder)
        build(world, project)
        world.arm(check=project["check"], objective=project["objective"])
        for edit in case["edit"]:
            apply(world, edit)
        by_hand = world.run("sh", "-c", project["check"])
        if by_hand.returncode:
            return "void", by_hand.stdout + by_hand.stderr
        first_reply = world.stop()
        world.stop(stop_hook_active=True)
        state = world.state()
        assert first_reply.context or state == "converged", f"a hook that fails has caught nothing: {first_reply}"
        return state, first_reply.context


def main(words):
    cases = list(load_cases(words))
    played = Counter()
    stopped = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for case, (state, hold) in zip(cases, pool.map(play, cases), strict=True):
            print(f"{state:13} {case['title']}", flush=True)
            if words:
                print(hold)
            if state == "void":
                continue
            for row in (case["group"], f"{case['group']}: {case['kind']}"):
                played[row] += 1
                stopped[row] += state != "converged"
    print("\nDid not converge:")
    for row, count in played.items():
        print(f"{stopped[row]:3} of {count:2}  {row}")


if __name__ == "__main__":
    main(sys.argv[1:])
