"""Working through a plan."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from world import OTHER_SESSION, wait_for

TWICE = "def twice(n): return n + n\n"


def arm(world, names, *flags):
    """Each task is done once the file of its name exists."""
    world.write("TODO.md", "".join(f"- [ ] make {name}\n  check: `test -e {name}`\n" for name in names))
    return world.type(f"/belay-loop --plan TODO.md --max-holds 1 {' '.join(flags)}")


def finish(world, name, **options):
    world.write(name, name)
    return world.stop(**options)


def get_stuck(world):
    assert world.stop().context
    return world.stop()


def statuses(world):
    return [task["status"] for task in world.json("report")["tasks"]]


def test_each_task_starts_with_a_brief_and_the_plan_converges_when_all_have(world):
    armed = arm(world, "abc")
    assert "3 tasks" in armed.told
    assert "Task 1 of 3: make a" in armed.context
    assert world.status()["loop"]["max_time_s"] == 12 * 3600
    brief = finish(world, "a").context
    assert "Done before this: make a" in brief
    assert "Task 2 of 3: make b" in brief
    assert statuses(world) == ["converged", "active", "pending"]
    assert (
        "Task 2 of 3: make b"
        in world.hook("session-start", source="compact")["hookSpecificOutput"]["additionalContext"]
    )
    finish(world, "b")
    assert "3 of 3 done" in finish(world, "c").told
    assert world.state() == "converged"


def test_holds_are_counted_for_each_task_and_finished_tasks_guard_the_later_ones(world):
    arm(world, "ab")
    assert "hold 1 of 1" in world.stop().context
    finish(world, "a")
    (world.project / "a").unlink()
    hold = finish(world, "b").context
    assert "hold 1 of 1" in hold
    assert "`test -e a` exited 1" in hold


def test_a_ticked_box_proves_nothing(world):
    arm(world, "ab")
    world.write("TODO.md", "- [x] make a\n- [x] make b\n")
    assert "test -e a" in world.stop().context


def test_a_check_that_tasks_share_runs_once_a_round(world):
    count = "echo >> ../runs"
    world.write("TODO.md", "".join(f"- make {name}\n  check: {count}\n  check: test -e {name}\n" for name in "ab"))
    world.type(f'/belay-loop --plan TODO.md --check "{count}"')
    finish(world, "a")
    world.write(world.root / "runs", "")
    world.stop()
    assert (world.root / "runs").read_text() == "\n"


def test_with_someone_there_a_stuck_task_pauses_the_plan(world):
    arm(world, "ab")
    world.write("attempt", "")
    assert "paused: task 1" in get_stuck(world).told
    assert (world.state(), (world.project / "attempt").exists()) == ("paused", True)
    brief = world.type("/belay-resume try touch").context
    assert "An earlier attempt: exhausted after 1 hold" in brief
    assert "Task 2 of 2" in finish(world, "a").context


def test_with_nobody_there_it_is_set_aside_and_a_resume_offers_the_work_back(world):
    arm(world, "abc", "--unattended")
    finish(world, "a")
    world.write("attempt", "half of b")
    moved_on = get_stuck(world)
    assert "Rolled back: attempt" in moved_on.told
    assert "Task 3 of 3" in moved_on.context
    assert not (world.project / "attempt").exists()
    assert "2 of 3 done" in finish(world, "c").told
    assert (world.state(), statuses(world)) == ("exhausted", ["converged", "exhausted", "converged"])

    brief = world.type("/belay-resume")
    assert "Task 2 of 3" in brief.context
    offer = brief.context.partition("If it helps, `belay ")[2].partition("`")[0]
    assert world.belay(*offer.split()).returncode == 0
    assert (world.project / "attempt").read_text() == "half of b"
    assert (world.project / "c").exists()
    assert "3 of 3 done" in finish(world, "b").told


def test_three_in_a_row_end_the_plan(world):
    arm(world, "abcd", "--unattended")
    get_stuck(world), get_stuck(world)
    assert "0 of 4 done" in get_stuck(world).told
    assert statuses(world) == ["exhausted", "exhausted", "exhausted", "pending"]


def test_a_question_that_nobody_can_answer_is_kept_for_the_end(world, server):
    arm(world, "ab", "--unattended")
    server.call("belay_loop_pause", question="Tabs or spaces?")
    assert "Task 2 of 2" in world.stop().context
    assert "Claude asks: Tabs or spaces?" in finish(world, "b").told
    assert (world.state(), statuses(world)) == ("paused", ["paused", "converged"])
    assert "Task 1 of 2" in world.type("spaces").context
    assert "2 of 2 done" in finish(world, "a").told


def test_nothing_is_rolled_back_on_another_branch(world):
    world.git("init", "-b", "main")
    world.git("commit", "--allow-empty", "-m", "start")
    arm(world, "ab", "--unattended")
    world.git("switch", "-c", "other")
    world.write("attempt", "")
    assert "the branch has changed" in get_stuck(world).told
    assert (world.state(), (world.project / "attempt").exists()) == ("paused", True)


def test_a_task_without_proof_keeps_its_work_and_the_plan_goes_on(world):
    world.write("TODO.md", "- tidy up\n- make b\n  check: test -e b\n")
    world.type("/belay-loop --plan TODO.md")
    world.write("tidied", "")
    assert "needs review" in get_stuck(world).told
    assert "1 of 2 done" in finish(world, "b").told
    assert (world.state(), (world.project / "tidied").exists()) == ("needs-review", True)
    assert "converged" in world.type("/belay-approve work-through-todo-md").told
    assert statuses(world) == ["converged", "converged"]


def test_a_plan_with_unfinished_tasks_cannot_be_approved(world):
    world.write("TODO.md", "- tidy up\n- make b\n  check: test -e b\n")
    world.type("/belay-loop --plan TODO.md --unattended --max-holds 1")
    get_stuck(world), get_stuck(world)
    assert "/belay-resume" in world.type("/belay-approve work-through-todo-md").told
    assert world.state() == "needs-review"


def test_a_check_that_claude_adds_is_its_tasks_proof(world, server):
    world.write("TODO.md", "- make a\n- make b\n")
    world.type("/belay-loop --plan TODO.md")
    server.call("belay_loop_amend", check="test -e a")
    assert "you owe proof" in finish(world, "a").context
    assert statuses(world) == ["converged", "active"]


def test_time_bounds_the_whole_plan(world):
    arm(world, "ab", "--unattended")
    world.alter_loops("counts.clock_from", time.time() - 13 * 3600)
    assert not finish(world, "a").context
    assert (world.state(), statuses(world)) == ("exhausted", ["converged", "exhausted"])
    assert "Task 2 of 2" in world.type("/belay-resume").context


def test_each_finished_task_is_one_commit_without_the_users_work(world):
    world.git("init")
    world.git("commit", "--allow-empty", "-m", "start")
    world.write("mine", "")
    world.git("add", "mine")
    arm(world, "ab", "--commit")
    assert "committed as" in finish(world, "a").told
    finish(world, "b")
    assert world.git("log", "--format=%s", "--name-only").split("\n") == [
        "make b",
        "",
        "b",
        "make a",
        "",
        "a",
        "start",
        "",
    ]


def test_a_loop_of_one_task_is_committed_too(world):
    assert "needs a git repository" in world.type("/belay-loop make a --check 'test -e a' --commit").told
    world.git("init")
    world.type("/belay-loop make a --check 'test -e a' --commit")
    assert "committed as" in finish(world, "a").told
    assert world.git("log", "--format=%s") == "make a\n"


@pytest.mark.parametrize("work", ["--plan TODO.md", "make a"])
@pytest.mark.parametrize(("rewritten", "state"), [("good too", "converged"), ("bad", "needs-review")])
def test_files_that_a_commit_hook_changes_are_checked_again(world, work, rewritten, state):
    world.git("init")
    world.write(".git/hooks/pre-commit", f"#!/bin/sh\necho {rewritten} > a; git add a\n").chmod(0o755)
    world.write("TODO.md", "- make a\n")
    world.type(f"/belay-loop {work} --check 'grep -q good a' --commit")
    world.write("a", "good")
    world.stop()
    assert world.state() == state
    assert ("your commit hooks" in world.belay("report").stdout) == (state == "needs-review")


@pytest.mark.parametrize(
    ("plan", "flags", "cause"),
    [
        ("- a\n- b\n  check: git push\n", "", "the gate stops"),
        ("- a\n", "--allow-passing", "line 1 has no check"),
        ("- a\n", "--minimize 'echo 1'", "cannot share a loop"),
    ],
)
def test_an_unsound_plan_is_refused(world, plan, flags, cause):
    world.write("TODO.md", plan)
    assert cause in world.type(f"/belay-loop --plan TODO.md {flags}").told
    assert world.status()["goal"] is None


def test_a_brief_is_at_most_2_kb_and_keeps_its_rules(world):
    world.write("TODO.md", "".join(f"- {'é' * 300}\n  {'detail ' * 300}\n  check: test -e {name}\n" for name in "ab"))
    world.type(f"/belay-loop {'objective ' * 99} --plan TODO.md --constraint '{'rule ' * 200}'")
    brief = finish(world, "a").context
    assert len(brief.encode()) <= 2048
    assert "belay_loop_pause" in brief
    assert "test -e b" in brief


def test_nothing_is_rolled_back_under_another_loop(world):
    arm(world, "ab", "--unattended")
    world.arm(session=OTHER_SESSION)
    world.write("their-work", "")
    assert "works in this folder too" in get_stuck(world).told
    assert (world.state(), (world.project / "their-work").exists()) == ("paused", True)


def leave_the_first_in_doubt(world, *flags):
    """End a plan whose first task has no proof, and whose second has its own test."""
    world.env["PYTHONDONTWRITEBYTECODE"] = "1"
    write_test(world, "old", "pass")
    world.write("TODO.md", "- make a\n- make b\n")
    world.type(f"/belay-loop --plan TODO.md --max-holds 1 --check 'python -m unittest' {' '.join(flags)}")
    world.write("a.py", TWICE)
    get_stuck(world)
    write_test(world, "b", "import b; assert b.twice(2) == 4")
    world.write("b.py", TWICE)
    assert "1 of 2 done" in world.stop().told


def write_test(world, name, body):
    world.write(f"test_{name}.py", f"import unittest\nclass T(unittest.TestCase):\n    def test(self): {body}\n")


def test_setting_aside_a_task_that_was_in_doubt_spares_the_tasks_after_it(world):
    leave_the_first_in_doubt(world, "--unattended")
    world.type("/belay-resume")
    write_test(world, "a", "self.fail()")
    assert "Rolled back: test_a.py (" in get_stuck(world).told
    assert [(world.project / f"{name}.py").exists() for name in "ab"] == [True, True]
    world.type("/belay-resume")
    write_test(world, "a", "import a; assert a.twice(2) == 4")
    assert "2 of 2 done" in world.stop().told


@pytest.mark.parametrize("new_test", [None, "assert len([]) == 0"])
def test_a_later_tasks_tests_are_no_proof_for_one_that_is_taken_up_again(world, new_test):
    leave_the_first_in_doubt(world)
    world.type("/belay-resume")
    if new_test:
        write_test(world, "a", new_test)
    assert "nothing proves a change" in world.stop().told


def test_what_the_user_wrote_before_a_task_is_taken_up_again_stays_out_of_its_commit(world):
    world.git("init")
    leave_the_first_in_doubt(world, "--commit")
    world.write("mine", "")
    world.type("/belay-resume")
    write_test(world, "a", "import a; assert a.twice(2) == 4")
    assert "2 of 2 done" in world.stop().told
    assert world.git("show", "--format=", "--name-only") == "test_a.py\n"


def test_the_budget_floor_holds_between_tasks(world):
    arm(world, "ab")
    limits = {"five_hour": {"used_percentage": 99, "resets_at": time.time() + 3600}}
    world.belay("statusline", stdin=json.dumps(world.payload("statusline", rate_limits=limits)))
    paused = finish(world, "a")
    assert (paused.context, "at its floor" in paused.told) == ("", True)
    assert (world.state(), statuses(world)[0]) == ("paused", "converged")
    assert "Task 2 of 2" in world.type("/belay-resume").context


def test_the_agent_cannot_give_a_plan_that_has_ended_new_holds(world, server):
    arm(world, "ab", "--unattended")
    server.call("belay_loop_pause", question="Tabs or spaces?")
    world.stop()
    get_stuck(world)
    server.call("belay_loop_resume")
    assert (world.state(), statuses(world)) == ("paused", ["paused", "exhausted"])


def meanwhile(world, action):
    """Return a failing check, and a stop during which that check waits for the user's *action*."""
    waiting = world.root / "waiting"

    def stop():
        world.write(world.root / "go", "")
        with ThreadPoolExecutor() as pool:
            stopping = pool.submit(world.stop)
            wait_for(waiting.exists, 120)
            action()
            (world.root / "go").unlink()
            return stopping.result()

    return "while test -e ../go; do touch ../waiting; sleep 0.1; done; false", stop


def test_holds_that_the_user_adds_while_the_checks_run_save_the_task(world):
    check, stop = meanwhile(world, lambda: world.belay("loop", "amend", "--max-holds", "5"))
    world.write("TODO.md", f"- make a\n  check: `{check}`\n")
    world.type("/belay-loop --plan TODO.md --max-holds 1 --unattended")
    world.write("attempt", "")
    world.stop()
    assert "hold 2 of 5" in stop().context
    assert (world.project / "attempt").exists()


def test_work_that_was_set_aside_is_offered_back_if_the_next_task_never_began(world):
    check, stop = meanwhile(world, lambda: world.belay("loop", "pause"))
    world.write("TODO.md", f"- make a\n  check: test -e a\n- make b\n  check: `{check}`\n")
    world.type("/belay-loop --plan TODO.md --max-holds 1 --unattended")
    world.write("attempt", "")
    world.stop()
    stop()
    assert "Its work was set aside" in world.type("/belay-resume").context


def test_a_secret_in_a_tasks_check_is_masked_in_what_the_user_is_told(world):
    world.write("TODO.md", "- make a\n  check: `API_TOKEN=hunter2hunter2 test -e a`\n")
    told = world.type("/belay-loop --plan TODO.md --max-holds 1 --unattended").told
    for _ in range(2):
        told += world.stop().told + world.belay("report").stdout + world.belay("status").stdout
    assert ("API_TOKEN=***" in told, "hunter2" in told) == (True, False)


def test_arming_again_cannot_leave_a_task_with_nothing_to_judge_it(world):
    world.write("TODO.md", "- tidy up\n")
    world.type("/belay-loop --plan TODO.md")
    assert "has no check" in world.type("/belay-loop --goal work-through-todo-md --allow-passing").told
