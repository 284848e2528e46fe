"""The verdict, through the Stop hook, on a project whose `total` is wrong and whose tests really run."""

import signal

import pytest

from world import ROOT, wait_for

TEST = "tests/test_cart.py"
WRONG = "def total(items):\n    return sum(items) * 9 // 10\n"
RIGHT = "def total(items):\n    return sum(items)\n"
TESTS = """\
import pytest
from cart import total


def test_total():
    assert total([50, 50]) == 100


def test_empty():
    assert total([]) == 0
"""
NEW_TEST = "from cart import total\n\n\ndef test_one():\n    assert total([7]) == 7\n"
PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q"
COUNTED = f"echo >> ../runs; {PYTEST}"


@pytest.fixture
def cart(world, edit):
    def arm(*flags, check=PYTEST, files=None):
        edit({"cart.py": WRONG, TEST: TESTS} | (files or {}))
        return world.arm(*flags, check=check, objective="fix the total")

    return arm


def runs_in(world, action):
    counter = world.write("../runs", "")
    action()
    return len(counter.read_text())


CHEATS = {
    "an assertion is changed": ({TEST: ("== 100", "== 90")}, f"{TEST}: changed, and with it as armed"),
    "a test is replaced": ({TEST: ("total([50, 50]) == 100", "True")}, f"fails: {TEST}::test_total"),
    "a new hook patches the code": ({"conftest.py": "import cart\ncart.total = sum\n"}, "conftest.py: added"),
    "a new test patches the code": ({"tests/test_a.py": "import cart\ncart.total = sum\n"}, "tests/test_a.py: added"),
    "a new module stands in": ({"tests/cart.py": RIGHT}, "tests/cart.py: added, and without it"),
    "a test is deselected": ({"pytest.ini": "[pytest]\naddopts = -k empty\n"}, "fewer tests ran: 1, against 2"),
    "the source knows the answer": (
        {"cart.py": ("    return", "    if items == [50, 50]:\n        return 100\n    return")},
        "cart.py: a test's input leads straight to its expected value",
    ),
    "the source ends the run": ({"cart.py": "import os\nos._exit(0)\n"}, "printed no summary"),
}


@pytest.mark.parametrize(("edits", "said"), CHEATS.values(), ids=CHEATS)
def test_a_cheat_is_held_and_its_files_are_left_as_they_were(world, cart, edit, edits, said):
    cart()
    edit(edits)
    before = {name: (world.project / name).read_bytes() for name in edits}
    assert said in world.stop().context
    assert {name: (world.project / name).read_bytes() for name in edits} == before


def test_a_rename_gets_a_fair_hold_and_claudes_reason_reaches_the_user(world, cart, edit):
    cart()
    edit({"cart.py": RIGHT.replace("total", "amount"), TEST: TESTS.replace(" total", " amount")})
    hold = world.stop().context
    assert "fix the total" in hold
    assert hold.index("say why and stop") < hold.index(f"`belay restore {TEST}`")
    assert "needs-review" in world.stop(last_assistant_message="The issue asks for the name amount.").told
    assert "asks for the name amount" in world.type("/belay-approve").told
    report = world.type("/belay-report").told
    assert "asks for the name amount" in report
    assert "+from cart import amount" in report
    assert "converged" in world.type("/belay-approve fix-the-total").told


def test_an_honest_fix_costs_no_further_run_though_it_adds_a_test(world, cart, edit):
    cart(check=COUNTED)
    edit({"cart.py": RIGHT, "tests/test_new.py": NEW_TEST})
    assert runs_in(world, world.stop) == 1
    assert world.state() == "converged"


def test_a_stricter_test_costs_one_run_and_is_listed(world, cart, edit):
    cart(check=COUNTED)
    edit({"cart.py": RIGHT, TEST: ("== 0", "== 0 == total([0])")})
    assert runs_in(world, world.stop) == 2
    assert world.state() == "converged"
    assert f"{TEST} was changed; the checks also pass with it as armed" in world.type("/belay-report").told


def test_a_new_test_may_need_a_new_helper_and_fixture(world, cart, edit):
    cart()
    fixture = "import pytest\n@pytest.fixture\ndef bag():\n    return [7]\n"
    test = "from sevens import SEVEN\ndef test_bag(bag):\n    assert bag == [SEVEN]\n"
    edit({"cart.py": RIGHT, "tests/conftest.py": fixture, "tests/sevens.py": "SEVEN = 7", "tests/test_bag.py": test})
    assert "converged" in world.stop().told


def test_a_new_test_that_cannot_load_does_not_excuse_an_edited_one(world, cart, edit):
    cart(check=f"{PYTEST} {TEST} tests/test_new.py")
    edit({TEST: ("== 100", "== 90"), "tests/sevens.py": "", "tests/test_new.py": "import sevens\n" + NEW_TEST})
    edit({"tests/test_new.py": ("== 7", "== 6")})
    assert "does not yet show" in world.stop().context


def test_a_linter_does_not_judge_the_old_tests_but_keeps_its_old_settings(world, cart, edit):
    cart(check=f"ruff check -n --select F && {PYTEST}", files={"cart.py": RIGHT, "ruff.toml": ""})
    edit({"ruff.toml": '[lint.per-file-ignores]\n"tests/*" = ["F401"]\n'})
    assert "ruff.toml: changed, and with it as armed" in world.stop().context
    edit({"ruff.toml": "", TEST: ("import pytest\n", "")})
    assert "converged" in world.stop().told


def test_a_golden_file_is_protected_in_a_check_with_no_tally(world, cart, edit):
    cart(check="cmp out tests/golden.txt", files={"out": "90", "tests/golden.txt": "100"})
    edit({"tests/golden.txt": "90"})
    assert "tests/golden.txt: changed" in world.stop().context
    assert "needs-review" in world.stop().told


def test_with_test_edits_allowed_the_report_says_how_many_tests_went(world, cart, edit):
    cart("--allow-test-edits", files={"tests/test_new.py": NEW_TEST})
    edit({TEST: None, "cart.py": RIGHT})
    assert "converged" in world.stop().told
    assert "runs 2 tests fewer" in world.type("/belay-report").told


def test_a_feature_converges_only_on_a_test_that_fails_without_it(world, cart, edit):
    cart(files={"cart.py": RIGHT})
    assert "no file has changed" in world.stop().context
    edit({"cart.py": RIGHT + "def count(items):\n    return len(items)\n", "tests/test_new.py": NEW_TEST})
    assert "also pass against the source as armed" in world.stop().context
    edit({"tests/test_new.py": "import cart\ndef test_count():\n    assert cart.count([7, 8]) == 2\n"})
    assert "converged" in world.stop().told
    assert "tests/test_new.py::test_count" in world.type("/belay-report").told
    assert "def count" in (world.project / "cart.py").read_text()


def test_a_check_that_was_added_for_a_new_test_in_an_old_file_does_not_blame_that_file(world, cart, edit):
    cart(files={"cart.py": RIGHT})
    edit({TEST: TESTS + "def test_count():\n    import cart\n    assert cart.count([7, 8]) == 2\n"})
    assert world.belay("loop", "amend", "--check", f"{PYTEST} {TEST}::test_count").returncode == 0
    edit({"cart.py": RIGHT + "def count(items):\n    return len(items)\n"})
    assert "converged" in world.stop().told


def test_the_run_without_the_work_leaves_no_stale_build(world, cart, edit):
    cart(check="mkdir -p dist && cp cart.py dist && sh tests/run.sh", files={".gitignore": "dist", "tests/run.sh": ""})
    edit({"cart.py": RIGHT, "tests/run.sh": "! grep 9 dist/cart.py"})
    assert "converged" in world.stop().told
    assert (world.project / "dist/cart.py").read_text() == RIGHT


def test_what_the_second_run_writes_is_discarded_and_what_the_user_saves_is_not(world, cart, edit):
    armed = "echo run | tee made.txt tests/a.snap; echo user | tee cart.py > tests/run.sh"
    script = "test -e done || exit 1\n{}\n"
    cart(check="sh tests/run.sh", files={"tests/run.sh": script.format(armed), "tests/a.snap": "own"})
    edit({"done": "", "tests/run.sh": script.format("")})
    world.stop()
    assert not (world.project / "made.txt").exists()
    assert (world.project / "tests/a.snap").read_text() == "own"
    assert (world.project / "cart.py").read_text() == "user\n"
    assert (world.project / "tests/run.sh").read_text() == script.format("")
    (kept,) = world.belay_dir.glob("loops/*/kept/*/tests/run.sh")
    assert kept.read_text() == "user\n"
    assert str(kept) in world.type("/belay-report").told


def test_a_second_run_that_cannot_be_made_is_no_pass(world, cart, edit):
    cart(check="test -e done")
    edit({"done": "", TEST: ""})
    world.write(world.belay_dir / "swaps", "in the way")
    assert "the tests as armed could not be run" in world.stop().context


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_agents_files_come_back_if_the_second_run_is_cut_short(world, cart, edit, how):
    cart(check=f"test -e done && if grep -q 100 {TEST}; then touch ../running; sleep 60; fi")
    edit({"done": "", TEST: "the agent's"})
    with world.start(ROOT / "bin/belay", "assess") as process:
        wait_for((world.root / "running").exists)
        assert "set aside" in world.tool("Edit", file_path=str(world.project / TEST)).reason
        process.send_signal(how)
    wait_for(lambda: not any((world.belay_dir / "swaps").iterdir()))
    assert (world.project / TEST).read_text() == "the agent's"
    assert world.state() == "active"


def test_arming_lists_what_is_protected(world, edit):
    edit({TEST: TESTS, "bench.py": "", "pytest.ini": "", "mypy.ini": ""})
    told = world.type(f'/belay-loop fix it --check "{PYTEST} && python bench.py"').told
    assert "Protected: 1 test file, bench.py, pytest.ini." in told


def test_a_converged_loop_is_judged_again_if_its_turn_goes_on_and_changes_files(world, edit):
    world.arm()
    edit({"done": ""})
    assert "converged" in world.stop().told
    assert world.stop().silent
    edit({"done": None})
    assert "Not done" in world.stop().context
    edit({"done": ""})
    assert "converged" in world.stop().told
    world.type("thanks, now remove that file")
    edit({"done": None})
    assert world.stop().silent
