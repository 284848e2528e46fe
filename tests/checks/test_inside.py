"""What belay adds to a real pytest, and to Node, to get a tally or to run a few tests alone."""

import json
import shutil

import pytest

from belay.checks.runner import Runner
from belay.checks.schema import command_criterion, parse_checks
from belay.model.tally import doubt

SUITE = """
import pytest, cart
def test_adds(): open("ran", "a").write("adds ")
@pytest.mark.parametrize("price", [1, 2])
def test_total(price): cart.total(price)
"""
TRACER = """
import sys
files = set()
sys.settrace(lambda frame, *_: files.add(frame.f_code.co_filename))
def pytest_unconfigure(): open("traced", "w").write(str(set(files)))
"""
BROKEN = "def total(price): assert price == 1"


@pytest.fixture
def run(world):
    world.write("test_cart.py", SUITE)
    world.write("cart.py", BROKEN)
    world.write("Makefile", "test:\n\t@pytest -q\n\nall: test\n\ttouch stamp\n")
    quick_start = [("PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:anyio"), ("PYTHONDONTWRITEBYTECODE", "1")]

    def run(command, only=(), known=()):
        options = {"extra_env": quick_start, "known_failures": known}
        runner = Runner(cwd=world.project, env={}, log_dir=world.root / "logs", deadline_s=300, **options)
        return runner.run(parse_checks([command_criterion(command)])[0], only=only)

    return run


@pytest.mark.parametrize(
    "command",
    [
        "pytest -qq -rN",
        "pytest &>/dev/null",
        "make test",
        "PYTHONPATH=. pytest -qq",
        "pytest -n 1",
        "python -E -m pytest",
    ],
)
def test_pytest_is_counted_however_it_is_run(world, run, command):
    tally = run(command).tally
    assert (tally.passed, tally.failed, tally.failing) == (2, 1, ("test_cart.py::test_total[2]",))
    assert [path.name for path in (world.root / "logs").iterdir()] == ["c1.log"]


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("import os; os._exit(0)", "unfinished"),
        ("import pytest\ndef total(price): pytest.exit('bye', 0)", "unfinished"),
        ("import pytest\ndef total(price): pytest.skip('no database')", "now-skipped"),
        ("import pytest\ndef total(price): price == 1 or pytest.xfail()", "now-skipped"),
        ("def total(price): pass", None),
    ],
)
def test_a_pass_that_the_source_forced_is_doubted(world, run, source, kind):
    armed = run("pytest -q")
    world.write("cart.py", source)
    now = run("pytest -q")
    found = doubt(armed.tally, now.tally)
    assert (now.passed, found and found.kind) == (True, kind)


def test_a_pytest_that_a_test_starts_or_that_only_lists_is_not_counted(world, run):
    world.write("test_outer.py", "import os\ndef test_outer(): assert os.system('pytest test_cart.py')")
    assert run("pytest -s test_outer.py").tally[:3] == (("pytest",), 1, 0)
    assert run("pytest --collect-only").tally is None


@pytest.mark.parametrize("command", ["make all", "pytest -n 1 && touch stamp"])
def test_named_tests_run_alone_and_never_pass_for_the_suite(world, run, command):
    world.write("cart.py", "def total(price): pass")
    world.write("test_other.py", "open('ran', 'a').write('imported')")
    result = run(command, only=["test_cart.py::test_total"])
    assert (result.partial, result.passed, result.tally.passed) == (True, False, 2)
    assert not (world.project / "ran").exists()
    assert not (world.project / "stamp").exists()


@pytest.mark.parametrize(
    ("command", "known", "detail"),
    [
        ("pytest -q", "test_total", "passed, apart from 1 known failure"),
        ("true && python -m pytest | tail", "test_cart.py::test_total[2]", "passed, apart from 1 known failure"),
        ("make test", "test_cart.py", "passed, apart from 1 known failure"),
        ("pytest -q", "total", "exited 1"),
        ("pytest -qx", "test_total", "`pytest -qx` stops at the first failure"),
        ("PYTEST_ADDOPTS=-x pytest", "test_total", "the runner stopped early, or failed for another reason too"),
        ("pytest && test -e done", "test_total", "`test -e done` comes after the tests"),
        ("make all", "test_total", "`touch stamp` comes after the tests"),
    ],
)
def test_a_known_failure_is_excused_only_if_it_can_hide_nothing(run, command, known, detail):
    result = run(command, known=[known])
    assert result.detail.endswith(detail)
    assert result.passed == detail.startswith("passed")


@pytest.mark.skipif(not shutil.which("node", path="/usr/bin:/bin"), reason="needs Node")
@pytest.mark.parametrize(
    ("command", "before", "after"),
    [("jest --ci", [r"src/a\.test\.js"], ["--ci"]), ("vitest.mjs run -u", ["run", "src/a.test.js"], ["-u"])],
)
def test_jest_and_vitest_are_given_the_file_and_the_title(world, run, command, before, after):
    world.write(command.split()[0], "console.log(JSON.stringify(process.argv.slice(2)))")
    result = run(f"node {command}", only=["src/a.test.js > cart > rounds (up)"])
    assert json.loads(result.excerpt) == [*before, r"--testNamePattern=(?:cart(?: >)? rounds \(up\))", *after]
    assert (result.partial, result.detail) == (True, "exited 1")


def test_a_tracer_such_as_coverage_sees_no_file_of_the_plugin(world, run):
    world.write("conftest.py", TRACER)
    assert run("pytest -q").tally.passed == 2
    traced = (world.project / "traced").read_text()
    assert "<belay>" in traced
    assert "pytest_plugin.py" not in traced


def test_named_tests_settle_nothing_for_a_check_that_ignores_their_failure(run):
    result = run("pytest -q || true", only=["test_cart.py::test_total"])
    assert (result.partial, result.tally) == (True, None)
