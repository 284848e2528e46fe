"""A database that is busy, damaged, read-only, too new or out of room."""

import json
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from world import OTHER_SESSION, ROOT, is_running, wait_for


def database(world):
    return world.belay_dir / "belay.db"


FAULTS = {
    "overwritten": (lambda world: database(world).write_bytes(b"not a database " * 500), "damaged"),
    "cut short": (lambda world: os.truncate(database(world), 5000), "damaged"),
    "emptied": (lambda world: os.truncate(database(world), 0), "damaged"),
    "newer": (lambda world: world.sql("PRAGMA user_version = 99"), "newer belay"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_an_unusable_database_is_loud_when_armed_silent_when_idle_and_kept(world, server, fault):
    inflict, cause = FAULTS[fault]
    world.configure(caps_scope="always")
    world.arm()
    inflict(world)
    bad = database(world).read_bytes()

    push, stop = world.bash("git push"), world.stop()
    assert (push.decision, stop.context) == ("deny", "")
    for told in (push.told, stop.told, world.type("/belay-status").told, world.belay("status").stderr):
        assert cause in told
    assert not server.call("belay_loop_disarm", goal="finish-the-work")["ok"]
    assert world.hook("session-start", OTHER_SESSION, source="startup") == {}
    assert world.tool("Agent", OTHER_SESSION).silent

    assert "disarmed" in world.type("/belay-disarm").told
    assert world.bash("git push").silent
    assert bad in [path.read_bytes() for path in world.belay_dir.glob("belay.db*")]
    if cause == "damaged":
        assert world.arm()["ok"]


def test_a_database_that_cannot_be_written_still_gates_and_lets_the_agent_stop(world):
    world.arm("--unattended")
    with database(world).open("r+b") as file:  # SQLite's own read-only mark, which holds for root too
        file.seek(18)
        file.write(b"\x03")
    assert world.bash("git push").decision == "deny"
    assert world.tool("Agent").silent
    stop = world.stop()
    assert not stop.context
    assert "readonly" in stop.told


def test_with_no_room_on_the_disk_no_push_gets_through_and_nothing_is_lost(world):
    def fire(event, **fields):
        payload = json.dumps(world.payload(event, **fields))
        no_room = 'trap "" XFSZ; ulimit -f 0; exec "$@"'
        return world.run(
            "sh", "-c", no_room, "sh", ROOT / "hooks/entry", event, stdin=payload, **world.hook_env()
        ).stdout

    world.arm()
    assert '"deny"' in fire("pre-tool-use", tool_name="Bash", tool_input={"command": "git push"})
    assert "free disk space" in fire("stop")
    assert "hold 1 of" in world.stop().context


def test_32_sessions_starting_arming_and_stopping_at_once_lose_nothing(world):
    def session(name):
        return [world.type("/belay-loop x --check false", name), world.stop(name), world.bash("git push", name)]

    with ThreadPoolExecutor(32) as pool:
        replies = list(pool.map(session, [f"session-{n}" for n in range(32)]))
    assert {("hold 1 of" in stop.context, push.decision) for _, stop, push in replies} == {(True, "ask")}
    loops = world.json("loop", "list")["loops"]
    assert [loop["continuations"] for loop in loops] == [1] * 32
    assert len({loop["slug"] for loop in loops}) == 32
    assert len(world.json("log", "--limit", "1000")["entries"]) == 96


def test_sigkill_at_any_point_leaves_the_store_whole_and_no_check_running(world):
    world.arm("--max-holds", "99", check="echo $$ >> ../pids; test -e slow && sleep 60; false")
    started = time.monotonic()
    world.stop()
    whole_stop_s, chance = time.monotonic() - started, random.Random(1)
    for attempt in range(12):
        world.work()
        if attempt == 9:
            world.write("slow", "")
        with world.start(ROOT / "hooks/entry", "stop", **world.hook_env()) as hook:
            hook.stdin.write(json.dumps(world.payload("stop")))
            hook.stdin.close()
            time.sleep(whole_stop_s * (chance.uniform(0.4, 1.1) if attempt < 9 else 2))
            hook.kill()
    wait_for(lambda: not any(map(is_running, (world.root / "pids").read_text().split())))
    assert world.sql("PRAGMA integrity_check") == [("ok",)]
    report = world.json("report")
    assert report["holds"] == len(report["rounds"]) - 1
    assert world.bash("git push").decision == "ask"
