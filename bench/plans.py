"""Time a stop in a 200-task plan against a stop in a loop of one task, and measure the largest hold."""

from contextlib import ExitStack

from rig import hook, interleave, scratch_world, table
from server import Server
from world import SESSION, wait_for

TASKS = 200
ROUNDS = 21
DONE_BEFORE = 150
SHARED_CHECK = "test ! -e broken"


def arm(world, flags):
    reply = world.json("loop", "create", "--session-id", SESSION, "--max-holds", "999", "--allow-passing", *flags)
    assert reply["ok"], reply


def plan(world):
    """Every task has the same check, so that each loop runs one check a round and only belay's own work differs."""
    detail = "Some detail about the task. " * 10
    tasks = (f"- [ ] Task {number}\n  {detail}\n  check: `{SHARED_CHECK}`\n" for number in range(TASKS))
    world.write("TODO.md", "".join(tasks))
    arm(world, ["--plan", "TODO.md"])
    for _ in range(DONE_BEFORE):
        assert "next is task" in world.stop().told


def one_task(world):
    arm(world, ["--objective", "one task", "--check", SHARED_CHECK])


def main():
    with ExitStack() as stack:
        small, large = (stack.enter_context(scratch_world()) for _ in range(2))
        for world, begin in ((small, one_task), (large, plan)):
            wait_for(stack.enter_context(Server(world)).socket.exists)
            begin(world)
            world.write("broken", "")
        holds = interleave(
            {world: (world.work, hook(world, "stop", expect="hold")) for world in (small, large)}, ROUNDS
        )
        largest = len(large.stop().context.encode())
        for world in (small, large):
            (world.project / "broken").unlink()
        passes = interleave(
            {
                small: (lambda: (one_task(small), small.work()), hook(small, "stop", expect="converged")),
                large: (large.work, hook(large, "stop", expect="next is task")),
            },
            ROUNDS,
        )
        largest = max(largest, len(large.stop().context.encode()))
        rows = [
            [name, times[small], times[large], times[large] / times[small]]
            for name, times in (("A hold", holds), ("A task passes", passes))
        ]
    table(["Stop", "One task, ms", f"{TASKS} tasks, ms", "Ratio"], rows)
    print(f"\nThe longest message to the agent was {largest} bytes.")


if __name__ == "__main__":
    main()
