"""Lowering or raising a number."""

import pytest


def arm(world, *flags, start=6):
    world.write("value", f"errors: {start}\n")
    return world.type(f"/belay-loop cut the errors --minimize 'cat value' {' '.join(flags)}")


def reach(world, value):
    world.write("value", f"errors: {value}\n")
    return world.stop()


def test_arming_shows_the_line_and_holds_give_the_numbers(world):
    assert "starts at 6\n    | errors: 6" in arm(world).told
    assert "4, a new best" in reach(world, 4).told
    hold = reach(world, 5).context
    assert "This round: 5, no gain" in hold
    assert "the best is 4, in round 1" in hold
    assert "belay restore --all --to best" in hold
    assert world.json("report")["metric"].items() >= {"first": 6, "best": 4}.items()


def test_it_converges_on_reaching_its_target(world):
    arm(world, "--target 2")
    assert reach(world, 3).context
    assert "6 to 2" in reach(world, 2).told
    assert world.state() == "converged"


def test_maximize_goes_the_other_way(world):
    world.write("value", "80%")
    world.type("/belay-loop --maximize 'cat value' --target 90")
    assert "no gain" in reach(world, 70).context
    assert "converged" in reach(world, 95).told


def test_with_nobody_there_the_best_tree_is_put_back_at_the_end(world):
    arm(world, "--unattended")
    for value in (2, 3, 4, 5, 7):
        assert reach(world, value).context
    told = reach(world, 8).told
    assert "6 to 2" in told
    assert (world.state(), (world.project / "value").read_text()) == ("converged", "errors: 2\n")
    way_back = told.partition("`belay ")[2].partition("`")[0]
    assert world.belay(*way_back.split()).returncode == 0
    assert (world.project / "value").read_text() == "errors: 8\n"


@pytest.mark.parametrize(("obeys", "state"), [(True, "converged"), (False, "exhausted")])
def test_with_someone_there_claude_is_asked_to_put_it_back(world, obeys, state):
    arm(world, "--max-holds 1")
    reach(world, 2)
    assert "Run `belay restore --all --to best`" in reach(world, 5).context
    assert (world.project / "value").read_text() == "errors: 5\n"
    if obeys:
        world.belay("restore", "--all", "--to", "best")
    assert not world.stop().context
    assert world.state() == state


def test_it_does_not_converge_without_beating_its_start(world):
    arm(world, "--unattended --max-holds 1")
    reach(world, 7)
    assert "not done" in reach(world, 8).told
    assert (world.state(), (world.project / "value").read_text()) == ("exhausted", "errors: 6\n")


def test_a_round_whose_checks_fail_does_not_count(world):
    arm(world, "--target 2 --check 'test ! -e broken'")
    world.write("broken", "")
    assert "does not count" in reach(world, 1).context
    assert world.json("report")["metric"]["best"] == 6


def test_a_gain_that_a_second_reading_does_not_bear_out_is_not_trusted(world):
    world.write(world.root / "readings", "9\n6\n1\n7\n")
    world.type("/belay-loop --target 1 --minimize 'head -1 ../readings; sed -i 1d ../readings'")
    world.work()
    assert "This round: 7, no gain" in world.stop().context
    assert world.json("report")["metric"]["first"] == 6


def test_noise_on_an_unchanged_tree_is_no_gain(world):
    world.write(world.root / "readings", "6\n6\n1\n1\n")
    world.type("/belay-loop --target 1 --minimize 'head -1 ../readings; sed -i 1d ../readings'")
    assert "no gain" in world.stop().context


@pytest.mark.parametrize(("output", "status"), [("none", 0), ("1", 3), ("step 1\nloss nan", 0)])
def test_a_crash_or_no_number_is_refused_at_arming_and_later_a_failed_round(world, output, status):
    def prints(text, code):
        world.write("value", text)
        world.write("status", str(code))

    command = "/belay-loop --target 2 --minimize 'cat value; exit $(cat status)'"
    prints(output, status)
    assert "Nothing was armed" in world.type(command).told
    prints("6", 0)
    world.type(command)
    prints(output, status)
    assert "does not count" in world.stop().context


def test_a_count_by_grep_may_reach_zero(world):
    world.write("code", "TODO\nTODO\n")
    world.type("/belay-loop --target 0 --minimize 'cat code | grep -c TODO'")
    world.write("code", "done\n")
    assert "2 to 0" in world.stop().told


def test_the_metrics_script_is_protected(world):
    world.write("bench.py", "print(open('value').read())\n")
    world.write("value", "6")
    world.type("/belay-loop --target 2 --minimize 'python bench.py'")
    world.write("bench.py", "print(1)\n")
    assert "bench.py" in world.stop().context
    world.stop()
    assert (world.state(), world.json("report")["metric"]["best"]) == ("needs-review", 6)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [("--target 9 --minimize 'echo 6'", "meets the target"), ("x --target 1 --check false", "needs a metric")],
)
def test_a_target_that_makes_no_sense_is_refused(world, flags, cause):
    assert cause in world.type(f"/belay-loop {flags}").told


def test_when_time_runs_out_in_mid_turn_the_metric_still_gets_its_ending(world):
    arm(world, "--unattended --max-time 1h")
    reach(world, 2)
    world.write("value", "errors: 9\n")
    world.alter_loops("counts.clock_from", 0)
    late = world.bash("ls")
    assert (late.halted, "stop now" in late.context) == (False, True)
    assert "6 to 2" in world.stop().told


def test_an_agent_that_will_not_stop_is_halted_all_the_same(world):
    arm(world, "--max-time 1h")
    world.alter_loops("counts.clock_from", 0)
    assert [world.bash("ls").halted for _ in range(6)] == [False] * 5 + [True]


def test_arming_names_a_metric_that_rewrites_the_code(world):
    world.write("code", "TODO\n")
    told = world.type("/belay-loop --minimize 'sed -i d code; grep -c TODO code'").told
    assert "changed 1 file, such as code" in told
    assert "starts at 0. If it is a count" in told


def test_a_best_round_that_no_longer_beats_the_start_does_not_converge(world):
    world.write(world.root / "value", "6")
    world.type("/belay-loop --minimize 'cat ../value' --max-holds 1")
    world.work()
    world.write(world.root / "value", "2")
    assert "a new best" in world.stop().told
    world.write(world.root / "value", "7")
    assert "not done" in world.stop().told
