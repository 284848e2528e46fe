"""The long runs of the fault tests. Arguments: [contention] [caps] [kills] [memory]"""

import json
import marshal
import multiprocessing
import random
import socket
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

from belay.doors.hooks.dispatch import dispatch
from belay.doors.hooks.event import read_event
from rig import ROOT, SESSION, inside, memory_mb, scratch_world
from server import Server
from world import is_running, wait_for


def fire(world, event, session, **fields):
    payload = json.dumps(world.payload(event, session, **fields)).encode()
    return dispatch(read_event(event, payload, {}, uuid.uuid4().hex))


def session_rounds(world, session, rounds):
    """One process that runs the dispatcher, which opens and closes the database for each event as a hook does."""
    with inside(world):
        for _ in range(rounds):
            assert fire(world, "stop", session).context
            assert fire(world, "pre-tool-use", session, tool_name="Bash", tool_input={"command": "git push"}).decision
            assert not fire(world, "pre-tool-use", session, tool_name="Agent").decision
            fire(world, "subagent-start", session, agent_id=session)
            fire(world, "subagent-stop", session, agent_id=session)


def contention(processes=32, rounds=100):
    with scratch_world() as world:
        world.configure(stance="max")
        sessions = [f"session-{n}" for n in range(processes)]
        for session in sessions:
            world.arm(
                "--max-holds", rounds, check="echo >> ../$PPID; wc -c < ../$PPID | tr 0-9 g-p; false", session=session
            )
        with multiprocessing.Pool(processes) as pool:
            pool.starmap(session_rounds, [(world, session, rounds) for session in sessions], chunksize=1)
        [(holds,)] = world.sql("SELECT sum(record ->> '$.totals.holds') FROM loops")
        [(spawns,)] = world.sql("SELECT count(*) FROM cap_events WHERE kind = 'spawn'")
        [(gated,)] = world.sql("SELECT count(*) FROM log WHERE policy = 'gate'")
    assert holds == spawns == gated == processes * rounds, (holds, spawns, gated)
    return f"{processes} processes, {rounds} rounds: all {holds} holds, gate answers and spawns recorded, no error"


def caps(rounds=100):
    with scratch_world() as world, ThreadPoolExecutor(20) as pool:
        world.configure(caps_scope="always")
        spawns = [pool.map(lambda session: world.tool("Agent", session), [f"round-{n}"] * 20) for n in range(rounds)]
        exact = sum([reply.decision for reply in replies].count(None) == 6 for replies in spawns)
    assert exact == rounds, exact
    return f"20 spawns at once admitted exactly 6 in {exact} of {rounds} rounds"


def kills(rounds=150):
    chance = random.Random(3)
    with scratch_world() as world:
        world.arm("--max-holds", "100000", check="echo $$ >> ../pids; sleep 0.02; false")
        for n in range(rounds):
            world.work()
            server = Server(world) if n % 3 == 0 else None
            with world.start(ROOT / "hooks/entry", "stop", **world.hook_env()) as hook:
                hook.stdin.write(json.dumps(world.payload("stop")))
                hook.stdin.close()
                time.sleep(chance.uniform(0, 0.15))
                if server:
                    server.__exit__()
                else:
                    hook.kill()
                hook.stdout.read()
            assert world.bash("git push").decision == "ask"
        wait_for(lambda: not any(map(is_running, (world.root / "pids").read_text().split())))
        assert world.sql("PRAGMA integrity_check") == [("ok",)]
        assert world.sql("SELECT record ->> '$.totals.holds' FROM loops") == world.sql("SELECT max(number) FROM rounds")
    return (
        f"{rounds} SIGKILLs of hooks and servers: store whole, one hold for each round, no check left, no push through"
    )


def memory(calls=100_000):
    """Nine calls in ten are hooks sent straight to the socket; the rest are MCP tools."""
    with scratch_world() as world, Server(world) as server:
        world.arm()
        readings = []
        for n in range(calls):
            if n % 10 == 0:
                server.call("belay_status")
            else:
                text = f"git push origin b{n}" if n % 10 == 1 else f"pytest -k case_{n} | tail"
                payload = world.payload("pre-tool-use", SESSION, tool_name="Bash", tool_input={"command": text})
                request = marshal.dumps(("pre-tool-use", f"call-{n}", {}, json.dumps(payload).encode()))
                with socket.socket(socket.AF_UNIX) as relay:
                    relay.connect(str(server.socket))
                    relay.sendall(len(request).to_bytes(8) + request)
                    assert (b"ask" in relay.makefile("rb").readline()) == (n % 10 == 1)
            if n + 1 in (calls // 100, calls // 2, calls):
                readings.append(f"{memory_mb(server.process.pid):.1f} MB after {n + 1:,} calls")
    return ", ".join(readings)


def main(*names):
    for run in (contention, caps, kills, memory):
        if run.__name__ in names or not names:
            started = time.monotonic()
            print(f"{run.__name__}: {run()} ({time.monotonic() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
