"""Record replies/*.json and format1.json from a checkout of release 0.1.0.

git worktree add /tmp/belay-0.1.0 a1e7abd
PYTHONPATH=src:tests python tests/released/record.py /tmp/belay-0.1.0
"""

import json
import re
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import server
import world as doors
from neighbours import Keyoku, Samples
from released import format1, golden, scenarios
from released.format1 import SESSIONS

HERE = Path(__file__).parent


def main(checkout):
    doors.ROOT = server.ROOT = Path(checkout).resolve()
    for scenario in scenarios.SCENARIOS:
        with tempfile.TemporaryDirectory() as scratch:
            world = doors.World(scratch)
            save(HERE / f"replies/{scenario.__name__}.json", normalised(world, scenario(world)))
    with tempfile.TemporaryDirectory() as scratch:
        world = doors.World(scratch)
        live_a_night(world)
        packed = pack(world)
        save(format1.FILE, packed | {"replies": normalised(world, format1.read_back(world))})


def normalised(world, replies):
    return golden.normalised(dict(replies), format1.places(world) | {str(doors.ROOT): "<BELAY>"})


def save(path, content):
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n")


def live_a_night(world):
    end_loops(world)
    leave_loops_running(world)
    keyoku = Keyoku(world, Samples(world))
    world.json("loop", "create", "--goal", "ship-the-widget", "--session-id", SESSIONS["keyoku"])
    world.stop(SESSIONS["keyoku"])
    (keyoku.home / "calls.log").unlink()
    (world.claude_dir / ".claude.json").unlink()
    world.type("/belay-loop tidy up --max-holds 3 --unattended", SESSIONS["draft"])


def begin(world, name, folder, *flags, check="test -e done"):
    """Start a session in a folder and arm its loop. Return a function that makes the session stop."""
    cwd = world.project / folder
    world.write(cwd / "README", f"{folder}\n")
    world.hook("session-start", SESSIONS[name], source="startup", cwd=str(cwd))
    world.arm("--cwd", cwd, *flags, check=check, session=SESSIONS[name], objective=name)
    return lambda: world.stop(SESSIONS[name], cwd=str(cwd))


def end_loops(world):
    stop = begin(world, "converged", "converged")
    stop()
    world.write("converged/done", "")
    stop()
    scenarios.lay_out_cart(world, "needs-review")
    stop = begin(world, "needs-review", "needs-review", check=scenarios.UNITTEST)
    world.write("needs-review/test_cart.py", scenarios.WEAKENED_TEST)
    while stop().context:
        pass
    for name, flags in (("stalled", []), ("exhausted", ["--max-holds", "2"])):
        stop = begin(world, name, name, *flags)
        while stop().context:
            pass
    begin(world, "disarmed", "disarmed")
    world.json("loop", "disarm", "disarmed")
    begin(world, "parked", "parked")()
    world.hook("session-end", SESSIONS["parked"], reason="other")
    begin(world, "paused", "paused", "--allow-test-edits")
    world.json("loop", "pause", "paused", "--note", "lunch")


def leave_loops_running(world):
    world.write("docs/README", "docs\n")
    world.arm("--cwd", world.project / "docs", session=None, objective="global")
    scenarios.lay_out_cart(world, "plain")
    begin(world, "without-git", "plain", check=scenarios.UNITTEST)()

    shop = world.project / "shop"
    scenarios.lay_out_cart(world, "shop")
    world.write("shop/belay.toml", "ask_patterns = ['make ship']\n")
    world.git("init", "-q", "-b", "main", cwd=shop)
    world.git("add", ".", cwd=shop)
    world.git("commit", "-qm", "Add the cart", cwd=shop)
    world.write("shop/notes.txt", "The user's own notes, never committed.\n")
    flags = ("--unattended", "--constraint", "keep the API", "--max-time", "8h")
    stop = begin(world, "in-git", "shop", *flags, check=scenarios.UNITTEST)
    stop()
    world.write("shop/cart.py", scenarios.CART.replace("10", "5"))
    stop()

    session, there = SESSIONS["in-git"], {"cwd": str(shop)}
    for command in ("git push", "npm publish", "git push --tags"):
        world.bash(command, session, **there)
    world.json("approve", "2")
    world.json("approve", "3")
    world.bash("git push --tags", session, **there)
    for query in ("cart", "total"):
        world.tool("WebSearch", session, fields=there, query=query)
    world.tool("Agent", session, fields=there)
    world.hook("subagent-start", session, agent_id="explorer", **there)


def pack(world):
    def portable(text):
        for place, name in format1.places(world).items():
            text = text.replace(place, name)
        return text

    files = {
        portable(str(path.relative_to(world.root))): {
            "mode": f"{path.stat().st_mode & 0o777:o}",
            "text": portable(path.read_text()),
        }
        for path in sorted(world.root.rglob("*"))
        if path.is_file() and not {".git", "pycache", "__pycache__"} & {*path.parts} and "belay.db" not in path.name
    }
    stream = world.git("fast-export", "--all", cwd=world.project / "shop")
    return {
        "at": int(time.time()),
        "database": [portable(line) for line in dump(world.belay_dir / "belay.db")],
        "repositories": {"project/shop": stream.split("\n")},
        "files": files,
    }


def dump(path):
    """Return the database as SQL, with its times marked so that they can be moved."""
    with closing(sqlite3.connect(path)) as db:
        for digest, cwd, action in db.execute("SELECT digest, cwd, action FROM requests"):
            assert digest == format1.request_digest(cwd, action)
        lines = [*db.iterdump(), f"PRAGMA user_version = {db.execute('PRAGMA user_version').fetchone()[0]};"]
    times = r"(?<![\w.])(1\d{9}\.\d+|1\.\d+e\+09)\b"
    return [re.sub(times, lambda found: f"<TIME {float(found[0])}>", line) for line in lines]


if __name__ == "__main__":
    main(sys.argv[1])
