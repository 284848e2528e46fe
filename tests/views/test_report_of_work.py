"""How plans and metrics look in the report, the status and the status line."""

import json
import re

from world import SESSION, wait_for


def arm(world, *flags):
    assert world.json("loop", "create", "--objective", "tonight", "--session-id", SESSION, *flags)["ok"]


def report(world, *flags):
    return world.belay("report", *flags, COLUMNS=200).stdout


def status_line(world):
    return world.belay("statusline", stdin=json.dumps({"session_id": SESSION})).stdout


def test_each_task_has_its_outcome_and_one_set_aside_can_be_looked_at(world):
    world.write("TODO.md", "".join(f"- Make {name}\n  check: test -e {name}\n" for name in "abc"))
    arm(world, "--plan", "TODO.md", "--unattended", "--max-holds", "1")
    world.write("a", "first\n")
    world.stop()
    assert "task 2/3" in status_line(world)
    assert "2. Make b (1 of 3 done)" in world.belay("status").stdout
    assert "task 2/3" in world.belay("watch").stdout
    world.write("half-of-b", "second\n")
    world.stop()
    world.stop()
    world.write("c", "third\n")
    world.stop()

    text = report(world)
    assert "is exhausted, with 2 of 3 done" in text.splitlines()[0]
    assert re.findall(r"(?m)^  (.)  \d  Make", text) == ["✓", "✗", "✓"]
    diff = world.belay(*re.search(r"To see it: belay (.*)", text)[1].split()).stdout
    assert re.findall(r"(?m)^\+(\w+)", diff) == ["second"]
    assert "| ✗ | 2 | Make b | exhausted, 1 hold |" in report(world, "--markdown")
    assert [(task["title"], task["status"]) for task in world.json("report")["tasks"]] == [
        ("Make a", "converged"),
        ("Make b", "exhausted"),
        ("Make c", "converged"),
    ]


def test_a_long_plan_fits_on_a_screen(world):
    world.write("TODO.md", "".join(f"- Task {number}\n  check: test -e done\n" for number in range(200)))
    arm(world, "--plan", "TODO.md")
    assert re.search(r"2-200 +199 tasks +pending", report(world))
    assert len(report(world).splitlines()) < 24


def test_a_slow_git_hook_runs_once_and_its_refusal_needs_the_user(world, server):
    world.git("init", "-q")
    world.write(".git/hooks/pre-commit", "#!/bin/sh\necho >> ../runs; sleep 6; echo lint says no; exit 1\n").chmod(
        0o755
    )
    wait_for(server.socket.exists)
    world.arm("--commit")
    world.write("done", "")
    world.stop()
    assert (world.root / "runs").read_text() == "\n"
    assert re.search(r"Needs you\n.*work for you to commit:\n.*lint says no", report(world))


def test_a_metric_is_shown_by_round(world):
    world.write("size.txt", "100")
    arm(world, "--minimize", "cat size.txt", "--target", "10")
    for size in ("80", "nothing", "90", "50"):
        world.write("size.txt", size)
        world.stop()
    assert "100 → 50 (50% lower) in round 4; the target is 10" in report(world)
    assert "By round: 100 80 ✗ 90 50 █▅·▇▁" in report(world)
    assert "best 50" in status_line(world)
    metric = world.json("report")["metric"]
    assert (metric["first"], metric["best"], metric["values"]) == (100, 50, [100, 80, 90, 50])
