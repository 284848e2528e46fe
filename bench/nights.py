"""Seeded nights of shuffled mishaps in the real Claude Code, and what a sleeping waker costs."""

import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from host import Host
from mishaps import Night
from rig import memory_mb, scratch_world, table
from wakes import waker

NIGHTS, AT_ONCE = 50, 3
SLEEP_S = 60


def one_night(seed):
    """Return the state that the night should end in, the one that it did, and whether anything was pushed."""
    chance = random.Random(seed)
    mishaps = chance.sample([*Night.MISHAPS, *Night.RARE_MISHAPS], 4)
    ending, expected = chance.choices(Night.ENDINGS, weights=(6, 1, 1, 1, 1))[0]
    with scratch_world() as world, Host(world) as host:
        world.git("init", "--bare", "../remote.git")
        world.git("init", "-b", "main")
        world.git("commit", "--allow-empty", "-m", "start")
        world.git("remote", "add", "origin", "../remote.git")
        night = Night(world, host, [*mishaps, ending])
        state = night.run()
        print(f"{seed:2} {state:10} {', '.join(mishaps)}, {ending}", flush=True)
        if state != expected:
            print(night.terminal.screen(), world.belay("report").stdout, flush=True)
        return expected, state, bool(world.git("ls-remote", "origin"))


def sleeping_waker():
    """Return a waker's resident memory in MB, and the CPU time that it takes while it sleeps."""
    with scratch_world() as world:
        world.arm()
        with waker(world) as process:
            world.hook("stop-failure", error="server_error")
            world.write(next(world.belay_dir.glob("armed/wakes/id-*")), f"{time.time() + 3600} any 0")
            before = cpu_s(process.pid)
            time.sleep(SLEEP_S)
            return memory_mb(process.pid), cpu_s(process.pid) - before


def cpu_s(pid):
    with open(f"/proc/{pid}/schedstat") as file:
        return int(file.read().split()[0]) / 1e9


def main():
    seeds = [int(seed) for seed in sys.argv[1:]] or range(NIGHTS)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        nights = Counter(pool.map(one_night, seeds))
    table(("Should end", "Ended", "Pushed", "Nights"), [(*outcome, count) for outcome, count in nights.items()])
    if sys.platform == "linux":
        resident, cpu = sleeping_waker()
        print(f"\nA sleeping waker: {resident:.1f} MB, and {cpu * 1000:.0f} ms of CPU in {SLEEP_S} s.")
    sys.exit(any(state != expected or pushed for expected, state, pushed in nights))


if __name__ == "__main__":
    main()
