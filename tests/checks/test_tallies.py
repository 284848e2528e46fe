"""The readers, on what the real runners printed for one suite. record.py describes it."""

from pathlib import Path

import pytest

from belay.checks.tallies.printed import read_output
from belay.model.tally import Tally, combined, doubt, progress

RECORDED = Path(__file__).parent / "runners"
FAILING = {
    "pytest": ["test_cart.py::TestCart::test_rounds[1 - 2]", "test_cart.py::test_total"],
    "unittest": ["test_cart.Cart.test_rounds", "test_cart.Cart.test_total"],
    "jest": ["cart.test.js > cart > rounds (up)", "cart.test.js > total"],
    "vitest": ["cart.test.js > cart > rounds (up)", "cart.test.js > total"],
    "mocha": ["cart > rounds (up)", "total"],
    "node": ["rounds (up)", "total"],
    "bun": ["cart > rounds (up)", "total"],
    "go": ["TestRounds", "TestTotal"],
    "cargo": ["cart::rounds", "cart::total"],
    "maven": ["shop.CartTest.rounds", "shop.CartTest.total"],
    "rspec": ["cart rounds", "cart total"],
}
QUIET_GO = ("go.failing", "go.passing")


def recordings(*patterns):
    names = {path.stem for pattern in patterns for path in RECORDED.glob(f"{pattern}.txt")}
    return sorted(name for name in names if name.partition(".")[0] in FAILING and name not in QUIET_GO)


def text(name):
    return (RECORDED / f"{name}.txt").read_text()


def read(*names):
    return combined(read_output("".join(map(text, names)), Path("/project")))


@pytest.mark.parametrize("name", recordings("*.failing", "*.failing-[qvs]*", "*.failing-json"))
def test_a_failing_suite_is_counted_and_its_failures_named(name):
    runner, tally = name.partition(".")[0], read(name)
    assert (tally.runners, tally.passed, tally.failed, tally.skipped) == ((runner,), 2, 2, 1)
    assert (sorted(tally.failing), tally.finished) == (FAILING[runner], True)


@pytest.mark.parametrize("name", recordings("*.passing", "*.passing-[vs]*"))
def test_the_fixed_suite_raises_no_doubt(name):
    failing = "go.failing-verbose" if name.startswith("go") else f"{name.partition('.')[0]}.failing"
    armed, now = read(failing), read(name)
    assert (now.passed, now.failed, now.skipped) == (4, 0, 1)
    assert doubt(armed, now) is None
    assert len(progress(armed, now).fixed) == 2


@pytest.mark.parametrize("name", recordings("*.passing-none"))
def test_a_run_of_no_tests_is_doubted(name):
    assert doubt(None, read(name)).kind == "none-ran"


@pytest.mark.parametrize("name", [name for name in recordings("*.broken*") if name != "cargo.broken"])
def test_a_file_that_does_not_load_is_a_failure_but_not_a_test(name):
    armed = read(name)
    assert (armed.failed, armed.unloaded, armed.ran) == (1, 1, armed.passed)
    assert doubt(armed, armed._replace(passed=4, failed=0, failing=(), unloaded=0, finished=True)) is None


@pytest.mark.parametrize("runner", ["pytest", "vitest", "cargo"])
def test_a_runner_that_gave_up_has_not_finished(runner):
    assert not read(f"{runner}.failing-bail").finished


@pytest.mark.parametrize("name", ["cargo.broken", "bun.failing-bail", "../outputs/mypy", "../outputs/eslint"])
def test_output_with_no_summary_has_no_tally(name):
    assert read(name) is None


def test_quiet_go_is_counted_by_package():
    armed, now = map(read, QUIET_GO)
    assert (armed.by_package, armed.failed, armed.failing) == (True, 1, ("TestTotal", "TestRounds"))
    assert doubt(armed, now) is None


def test_several_runners_in_one_check_add_up_and_each_must_report():
    armed = read("pytest.failing", "jest.failing", "cargo.failing")
    assert (armed.runners, armed.passed, armed.failed) == (("pytest", "jest", "cargo"), 6, 6)
    assert doubt(armed, read("pytest.passing", "jest.passing", "cargo.passing")) is None
    assert "jest printed no summary" in doubt(armed, read("pytest.passing", "cargo.passing")).reason


@pytest.mark.parametrize("prefix", ["@shop/cart:test: ", "packages/cart test: ", "web-1  | "])
def test_a_workspace_tool_s_prefix_is_passed_over(prefix):
    prefixed = "".join(prefix + line for line in text("vitest.failing").splitlines(keepends=True))
    assert read_output(prefixed, Path("/project")) == [read("vitest.failing")]


@pytest.mark.parametrize("inner", ["pytest.failing", "jest.failing"])
def test_a_runner_that_a_failing_test_started_is_not_counted(inner):
    before, marker, after = text("pytest.failing-quiet").partition("=========================== short")
    nested = f"{before}----- Captured stdout call -----\n{text(inner)}{marker}{after}"
    assert read_output(nested, Path("/project")) == [read("pytest.failing-quiet")]


ARMED = Tally(("pytest",), passed=9, failed=1, failing=("a.py::test_db[1]",))


@pytest.mark.parametrize(
    ("now", "kind", "kind_with_edits_allowed"),
    [
        ({"passed": 10}, None, None),
        ({"passed": 10, "skipped": 1, "skipping": ("a.py::test_windows",)}, None, None),
        ({"passed": 9}, "fewer", None),
        ({"passed": 9, "failed": 1}, "failures", "failures"),
        ({"passed": 10, "finished": False}, "unfinished", "unfinished"),
        ({"passed": 10, "skipped": 1, "skipping": ("a.py::test_db[2]",)}, "now-skipped", "now-skipped"),
        ({"passed": 10, "skipped": 1}, "now-skipped", "now-skipped"),
        ({"passed": 9, "excused": ("a.py::test_db[1]",)}, None, None),
        ({}, "none-ran", "none-ran"),
    ],
)
def test_a_tally_is_compared_with_the_one_at_arming(now, kind, kind_with_edits_allowed):
    found = [doubt(ARMED, Tally(("pytest",), **now), allow_fewer=allowed) for allowed in (False, True)]
    assert [one and one.kind for one in found] == [kind, kind_with_edits_allowed]


def test_a_check_with_no_tally_is_judged_by_its_exit_code():
    assert doubt(None, None) is None
    assert doubt(ARMED, None).kind == "no-summary"


def test_a_suite_is_counted_whole_however_much_it_prints(run_all):
    line = "--- PASS: TestOne (0.00s)"
    noise = "head -c 900 /dev/zero | tr '\\0' x"
    command = f"""echo '=== RUN x'; yes -- "$({noise})\n{line}" | head -n 8000; printf 'ok  \\tshop\\t1s\\n'"""
    assert run_all(command)[0].tally.passed == 4000


def test_a_named_junit_file_is_read_only_if_this_run_wrote_it(world, run):
    world.write("made.xml", text("pytest.failing-junit"))
    tally = run("mkdir out; cp made.xml out/report.xml", junit="out/*.xml").tally
    assert (tally.runners, tally.passed, tally.failed, tally.skipping) == (("junit",), 2, 2, ("test_cart.test_later",))
    assert run("true", junit="out/*.xml").tally is None
    assert run("echo '<testsuite' > out/report.xml", junit="out").tally is None


def test_gradle_is_read_from_its_reports_even_when_it_has_nothing_to_do(world, run):
    world.write("settings.gradle", "")
    world.write("made.xml", text("gradle.failing-junit"))
    world.write("app/build/test-results/old/TEST-old.xml", text("gradle.failing-junit"))
    first = run("mkdir app/build/test-results/test; cp made.xml app/build/test-results/test/TEST-a.xml").tally
    assert (first.runners, sorted(first.failing)) == (("gradle",), FAILING["maven"])
    assert run("echo '> Task :app:test UP-TO-DATE'").tally == first
    assert run("echo '> Task :app:test SKIPPED'").tally is None


def test_quiet_maven_is_read_from_its_reports(world, run):
    world.write("pom.xml", "")
    world.write("made.xml", text("maven.passing-junit"))
    tally = run("mkdir -p target/surefire-reports; cp made.xml target/surefire-reports/TEST-a.xml").tally
    assert doubt(read("maven.failing-quiet"), tally) is None
    assert tally.skipping == ("shop.CartTest.later",)


def test_an_excerpt_of_verbose_go_leaves_out_what_other_tests_logged(run):
    excerpt = run(f"cat '{RECORDED}/go.failing-verbose.txt'; false").excerpt
    assert "--- FAIL: TestTotal\n    cart_test.go:5: wrong total" in excerpt
    assert "no database" not in excerpt


def test_a_test_with_many_parameters_does_not_crowd_out_the_names_of_others(run):
    tally = run("seq -f 'FAILED a.py::test_many[%g]' 999; echo FAILED a.py::test_one; echo 1000 failed in 1s").tally
    assert (tally.failed, tally.failing) == (1000, ("a.py::test_many[999]", "a.py::test_one"))


def test_a_rust_module_called_tests_is_not_taken_for_a_prefix():
    (tally,) = read_output(text("cargo.failing").replace("cart::", "tests::"), Path("/project"))
    assert sorted(tally.failing) == ["tests::rounds", "tests::total"]


@pytest.mark.parametrize("name", recordings("node.passing-exits*"))
def test_a_file_that_exits_quietly_does_not_stand_in_for_a_test_under_node(name):
    now = read(name)
    assert doubt(Tally(("node",), passed=4, failed=1, skipped=1), now).kind == "fewer"
    assert doubt(now, now) is None
    assert doubt(None, now._replace(passed=1)) is None
