"""What the benches share: scratch homes, a store of any size, and interleaved timing."""

import json
import os
import random
import statistics
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager

from belay.store import loops as loop_table
from belay.store import rounds as round_table
from belay.store import sessions
from belay.store.database import open_store
from world import ROOT, SESSION, World

NODE = "node -e ''"


@contextmanager
def scratch_world():
    with tempfile.TemporaryDirectory(prefix="belay-bench-") as folder:
        yield World(folder)


@contextmanager
def inside(world):
    """Give this process the world's environment, to call belay's code directly."""
    saved = dict(os.environ)
    os.environ.clear()
    os.environ.update(world.env)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(saved)


def fill(world, *, loops, log_rows):
    """Add history: copies of the world's loop, in every state, a tenth of them in this project."""
    chance, now = random.Random(7), time.time()
    states = (
        ["converged"] * 10 + ["disarmed"] * 4 + ["exhausted", "stalled", "needs-review", "parked", "paused", "active"]
    )
    with inside(world), open_store() as store, store.transaction():
        template = loop_table.last_of_session(store, SESSION)
        first_round = round_table.last(store, template.id)
        for n in range(loops):
            state, session = chance.choice(states), str(uuid.UUID(int=chance.getrandbits(128)))
            here = n % 10 == 0 and state not in ("active", "paused")
            cwd, at = template.cwd if here else f"/projects/{n % 300}", now - chance.uniform(1, 365) * 86400
            place = template.place._replace(session_id=session, cwd=cwd, root=cwd)
            copy = template._replace(id=f"loop_{n}", slug=f"earlier-{n}", place=place, state=state, changed_at=at)
            loop_table.save(store, copy)
            round_table.add(store, copy.id, first_round._replace(session_id=session, at=at))
            sessions.update(store, session, cwd=cwd, ended=True)
        rows = [(now - log_rows + n, f"s{n % 999}", "x" * 120, f"loop_{n % 5000}", f"call{n}") for n in range(log_rows)]
        store.executemany("INSERT INTO log VALUES (NULL, ?, ?, 'gate', 'ask', ?, 'git push', ?, ?)", rows)


def command(world, *words, stdin="", expect="", code=0, **env):
    """An arm that runs a process. It fails the bench if the process does not print what it should."""
    environment = {name: str(value) for name, value in (world.env | env).items() if value is not None}

    def run():
        text = stdin() if callable(stdin) else stdin
        done = subprocess.run(
            list(map(str, words)), input=text, text=True, capture_output=True, env=environment, cwd=world.project
        )
        assert done.returncode == code and expect in done.stdout and "unexpected" not in done.stdout, done

    return run


def hook(world, event, session=SESSION, *, expect="", relayed=True, **fields):
    def payload():
        return json.dumps(world.payload(event, session, tool_use_id=uuid.uuid4().hex, **fields))

    env = world.hook_env(session) | ({} if relayed else {"CLAUDE_PID": None})
    return command(world, ROOT / "hooks/entry", event, stdin=payload, expect=expect, **env)


def baselines(world):
    script = world.write("../exits", "#!/bin/sh\nexit 0\n")
    script.chmod(0o755)
    return {"an sh script that exits": command(world, script), NODE: command(world, "node", "-e", "")}


def interleave(arms, rounds):
    """Return each arm's median in ms. An arm may be a pair, whose first function prepares and is not timed."""
    times = {name: [] for name in arms}
    for _ in range(rounds + 1):
        for name, arm in arms.items():
            prepare, run = arm if isinstance(arm, tuple) else (lambda: None, arm)
            prepare()
            started = time.perf_counter()
            run()
            times[name].append((time.perf_counter() - started) * 1000)
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}  # the first round warms caches


def table(headings, rows):
    print()
    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row), "|", flush=True)


def memory_mb(pid):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024
