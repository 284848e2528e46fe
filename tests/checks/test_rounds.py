"""What a quick round runs, and what it leaves out. The runner is scripted, so that a slow check takes no time."""

from pathlib import Path

import pytest

from belay.checks.rounds import Round
from belay.checks.schema import command_criterion, parse_checks
from belay.model.result import Result, is_full
from belay.model.tally import Tally


class Project:
    """Checks named `slow ...` take a minute. `failing` has each check's failing tests; True is a failure with none."""

    def __init__(self, *commands, failing):
        self.checks = parse_checks([command_criterion(command) for command in commands])
        self.cwd, self.env = Path.cwd(), {}
        self.failing = failing
        self.failing_alone = []
        self.failing_once = {}
        self.runs = []
        self.rounds = [Round(self, self.checks).full()]

    def run(self, check, *, only=(), again=False):
        self.runs.append(f"{check.command} (some)" if only else check.command)
        failing = self.failing_once.pop(check.command, None) or self.failing.get(check.command, [])
        tally = None
        if "suite" in check.command:
            failing = [test for test in failing + self.failing_alone if test in only] if only else failing
            tally = Tally(("pytest",), 5, len(failing), failing=tuple(failing))
        passed = not failing and not only
        seconds = 60 if check.command.startswith("slow") else 0.1
        outcome = "passed" if passed else "failed"
        return Result(check.id, check.command, passed, outcome, "", "", None, seconds, "", tally, partial=bool(only))

    def stop(self, files_changed=True):
        """Play a quick round, and return what ran."""
        self.runs = []
        self.results = Round(self, self.checks, self.rounds).quick(files_changed=files_changed)
        self.rounds.append(self.results)
        self.passed = all(result.passed for result in self.results)
        assert is_full(self.results) or not self.passed
        return self.runs


def test_after_a_fresh_failure_quick_checks_run_and_slow_ones_do_not():
    project = Project("lint", "slow e2e", "types", failing={"lint": True})
    assert project.stop() == ["lint", "types"]
    assert [result.outcome for result in project.results] == ["failed", "not-run", "passed"]


def test_the_failing_check_goes_first_and_a_pass_is_in_the_user_s_order():
    project = Project("slow e2e", "lint", failing={"lint": True})
    assert project.stop() == ["lint"]
    project.failing = {}
    assert project.stop() == ["lint", "slow e2e", "lint"]
    assert project.passed


def test_a_check_still_gets_the_build_before_it():
    assert Project("slow build", "lint", failing={"lint": True}).stop() == ["slow build", "lint"]


def test_a_check_that_wrote_in_the_project_is_taken_for_a_build(world, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 0)
    world.write("dist/app.js", "")
    assert Project("slow bundle", "lint", failing={"lint": True}).stop() == ["slow bundle", "lint"]


def test_a_quick_check_does_not_run_on_a_stale_build():
    assert Project("lint", "slow build", "smoke", failing={"lint": True}).stop() == ["lint"]


def test_a_slow_suite_s_failing_tests_run_alone_until_they_pass():
    project = Project("slow suite", "lint", failing={"slow suite": ["a", "b"]})
    assert project.stop() == ["slow suite (some)", "lint"]
    project.failing = {}
    assert project.stop() == ["slow suite (some)", "slow suite", "lint"]
    assert project.passed


@pytest.mark.parametrize(("files_changed", "stops"), [(False, 2), (True, 5)])
def test_a_test_that_fails_only_on_its_own_does_not_hold_the_loop_for_ever(files_changed, stops):
    project = Project("slow suite", failing={"slow suite": ["a"]})
    project.failing, project.failing_alone = {}, ["a"]
    for _ in range(stops):
        project.stop(files_changed)
    assert project.passed


def test_a_test_that_passed_in_the_suite_is_not_believed_when_it_fails_alone():
    project = Project("slow suite", failing={"slow suite": ["a", "b"]})
    project.failing = {"slow suite": ["b"]}
    project.stop()
    project.failing, project.failing_alone = {}, ["a"]
    project.stop()
    assert project.passed


def test_a_new_failure_runs_again_before_it_is_a_regression():
    project = Project("suite", failing={"suite": ["a"]})
    project.failing = {"suite": ["a", "b"]}
    assert project.stop() == ["suite", "suite (some)"]
    assert (project.results[0].flaky, project.results[0].partial) == ((), False)
    assert project.stop() == ["suite"]


@pytest.mark.parametrize(("command", "once", "flaky"), [("suite", ["b"], ("b",)), ("smoke", True, ("smoke",))])
def test_what_passes_when_it_runs_again_is_flaky(command, once, flaky):
    project = Project(command, failing={})
    project.failing_once = {command: once}
    project.stop()
    assert (project.passed, project.results[0].flaky) == (True, flaky)
