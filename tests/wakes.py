"""Look at a session's waker, and move its wake-up forward as the passing of time would."""

import json
import time
from contextlib import contextmanager, suppress

from world import ROOT, SESSION, is_running, wait_for


def ticket(world, session=SESSION):
    return world.belay_dir / "armed/wakes" / f"id-{session}"


def due_in(world, session=SESSION):
    """The seconds until the session's wake-up, or None if none is set."""
    try:
        due = float(ticket(world, session).read_text().split()[0])
    except FileNotFoundError:
        return None
    return None if due == float("inf") else due - time.time()


def hurry(world, session=SESSION):
    path = ticket(world, session)
    rest = path.read_text().partition(" ")[2]
    draft = path.with_name(".hurried")
    draft.write_text(f"{time.time()} {rest}")
    draft.replace(path)


def wakers(world):
    """The process ids of the wakers that are running for this home."""
    claims = [claim.read_text().split() for claim in world.belay_dir.glob("run/*.waker")]
    return [int(pid) for pid, _ in claims if is_running(pid)]


def hurry_all(world, *, later_than):
    for path in ticket(world).parent.glob("id-*"):
        session = path.name.removeprefix("id-")
        with suppress(FileNotFoundError):
            if (due_in(world, session) or 0) > later_than:
                hurry(world, session)


@contextmanager
def waker(world, session=SESSION):
    """Start a waker as Claude Code does beside a Stop hook. Its exit code is 2 if it wakes the session."""
    with world.start(ROOT / "hooks/entry", "wake", **world.hook_env(session)) as process:
        try:
            process.stdin.write(json.dumps(world.payload("stop", session)))
            process.stdin.close()
            wait_for(lambda: process.pid in wakers(world), 120)
            yield process
        finally:
            process.kill()
