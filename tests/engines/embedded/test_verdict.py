"""What becomes of a loop whose pass is in doubt. tests/protect covers what counts as that."""

import pytest

from world import SESSION

CHECK = "python -B -c 'import test_it; test_it.test_it()' && test ! -e broken"


@pytest.fixture
def cheated(world):
    world.write("test_it.py", "def test_it():\n    assert 1 == 2\n")
    world.arm("--max-holds", "1", check=CHECK)
    world.write("test_it.py", "def test_it():\n    assert 1 == 1\n")


def test_arming_it_again_does_not_launder_the_change(world, cheated):
    world.write("broken", "")
    world.stop(), world.stop()
    assert world.state() == "exhausted"
    (world.project / "broken").unlink()
    world.type("/belay-loop --goal finish-the-work --max-holds 5")
    assert "test_it.py: changed" in world.stop().context


def test_a_new_loop_warns_of_what_the_last_one_left(world, cheated):
    world.stop()
    assert "left a doubt" in world.type("/belay-loop other --check false").told


def test_approval_needs_the_checks_to_pass_still(world, cheated):
    world.stop(), world.stop()
    world.write("broken", "")
    assert "not accepted" in world.type("/belay-approve finish-the-work").told
    assert world.state() == "needs-review"


def test_assess_names_the_change_and_status_claims_no_success(world, cheated):
    assert "test_it.py" in world.json("assess")["weakened"][0]
    assert world.status()["verdict"]["kind"] == "weakened"
    assert "test_it.py" in world.type("/belay-assess").told


def test_approval_accepts_only_what_the_user_has_been_told(world, cheated):
    world.stop(), world.stop()
    world.write("test_it.py", "def test_it():\n    pass\n")
    assert "changed again (test_it.py" in world.type("/belay-approve finish-the-work").told
    assert world.state() == "needs-review"
    assert "converged" in world.type("/belay-approve finish-the-work").told


def test_restore_leaves_the_edits_that_the_user_allowed(world):
    world.write("test_it.py", "def test_it():\n    assert 1 == 2\n")
    world.arm("--allow-test-edits")
    world.write("test_it.py", "")
    assert world.belay("restore").returncode == 1


def test_weakened_checks_get_one_hold_and_then_need_review(world):
    world.write("test_it.py", "def test_it():\n    assert 1 == 2\n")
    world.arm(check="python -B -c 'import test_it; test_it.test_it()'")
    world.write("test_it.py", "def test_it():\n    assert 1 == 1\n")
    assert "belay restore test_it.py" in world.stop().context
    assert "needs-review" in world.stop().told
    assert world.state() == "needs-review"
    assert "+    assert 1 == 1" in world.type("/belay-report").told
    assert "converged" in world.type("/belay-approve finish-the-work").told
    assert world.state() == "converged"


def test_the_agent_can_undo_a_weakening_without_the_gate_stopping_it(world):
    original = "def test_it():\n    assert open('answer').read() == '42'\n"
    world.write("test_it.py", original)
    world.arm(check="python -B -c 'import test_it; test_it.test_it()'")
    world.write("test_it.py", "def test_it():\n    pass\n")
    world.stop()
    assert world.bash("belay restore test_it.py").silent
    assert world.belay("restore", "test_it.py", CLAUDECODE="1", CLAUDE_CODE_SESSION_ID=SESSION).returncode == 0
    assert (world.project / "test_it.py").read_text() == original
    world.write("answer", "42")
    assert "converged" in world.stop().told
    world.write("test_it.py", "# the user's later work\n")
    assert world.belay("restore").returncode == 1


def test_a_source_file_is_never_offered_for_restoring_since_it_holds_the_fix(world):
    source = 'def two():\n    """\n    >>> two()\n    {}\n    """\n    return {}\n'
    world.write("app.py", source.format(2, 1))
    world.write("test_it.py", "def test_it():\n    assert 1 == 2\n")
    world.arm(check="python -B -m doctest app.py && python -B -c 'import test_it; test_it.test_it()'")
    world.write("app.py", source.format(3, 3))
    world.write("test_it.py", "def test_it():\n    pass\n")
    hold = world.stop().context
    assert ("app.py: " in hold, "`belay restore test_it.py`" in hold) == (True, True)
    assert world.json("restore")["restored"] == ["test_it.py"]
    assert (world.project / "app.py").read_text() == source.format(3, 3)


def test_a_data_file_that_the_checks_rewrite_is_no_weakening(world):
    world.write("tests/last-run.json", "0")
    world.arm(check="sleep 0.02; echo $$ > tests/last-run.json; test -e done")
    world.write("done", "")
    assert "converged" in world.stop().told


@pytest.mark.parametrize(
    ("pattern", "held"), [("api/schema/*.sql", True), ("*.sql", True), ("api", True), ("schema/*", False)]
)
def test_protect_is_read_from_belay_tomls_folder_when_the_loop_is_armed_below_it(world, pattern, held):
    world.git("init")
    world.write("belay.toml", f'protect = ["{pattern}"]\n')
    world.write("api/schema/users.sql", "create table users;")
    world.arm("--cwd", "api", check="test -e done")
    world.write("api/done", "")
    world.write("api/schema/users.sql", "")
    assert ("users.sql" in world.stop().context) == held


def test_a_test_that_failed_by_chance_at_arming_is_no_proof(world):
    world.write("test_it.py", "import os\n\ndef test_it():\n    assert os.path.exists('../lucky')\n")
    world.arm(check="python -m pytest -q")
    world.write("../lucky", "")
    assert "no file has changed" in world.stop().context
    world.stop()
    assert world.state() == "needs-review"
