"""What the gate lets a command destroy in the project is in a checkpoint first."""

import pytest

from belay.checkpoints import Checkpoints, limits


@pytest.fixture(autouse=True)
def repository(world):
    world.git("init")
    for name in ("app.py", "mine.py", "api/a.py", "web/clean.js", "web/dirty.js"):
        world.write(name, "committed\n")
    world.write(".gitignore", ".env\ndata/\nnode_modules/\n")
    world.git("add", "--all")
    world.git("commit", "-m", "first")
    world.write("mine.py", "the user's own edit\n")


def saved(world, name):
    [folder] = (world.belay_dir / "loops").iterdir()
    checkpoints = Checkpoints(folder, world.project)
    content = checkpoints.read(checkpoints.ids()[-1], name)
    return content and content.data.decode()


def write_too_large(world, name):
    with world.write(name, "").open("r+b") as file:
        file.truncate(limits.FILE_BYTES + 1)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("git checkout -- app.py", "app.py"),
        ("git restore --source=HEAD app.py", "app.py"),
        ("rm .env", ".env"),
        ("cp app.py .env", ".env"),
        ("rm -rf data/*", "data/a.db"),
        ("find . -name '*.db' -delete", "data/a.db"),
        ("sqlite3 data/a.db 'delete from a'", "data/a.db"),
    ],
)
def test_the_current_bytes_are_saved_and_the_command_passes(world, command, name):
    world.arm()
    world.write(name, "written after arming\n")
    assert world.bash(command).silent
    assert saved(world, name) == "written after arming\n"


def test_a_file_that_lived_only_between_two_rounds_can_be_restored(world):
    world.arm()
    notes = world.write("notes.txt", "an hour's notes\n")
    assert world.bash("rm notes.txt").silent
    notes.unlink()
    way_back = world.belay("restore", "notes.txt").stderr.partition("belay restore ")[2]
    assert world.belay("restore", *way_back.split()).returncode == 0
    assert notes.read_text() == "an hour's notes\n"


def test_a_discard_of_the_users_uncommitted_work_asks(world):
    assert world.json("gate", "explain", "git checkout -- app.py")["decision"] == "pass"
    assert world.json("gate", "explain", "git checkout -- app.py mine.py")["decision"] == "ask"
    world.arm()
    assert "your uncommitted work in mine.py" in world.bash("git checkout -- app.py mine.py").reason


def test_a_discard_of_the_whole_tree_asks_and_is_saved_in_case_the_user_agrees(world):
    world.arm()
    world.write("app.py", "an hour's work\n")
    assert world.bash("git reset --hard").decision == "ask"
    assert saved(world, "app.py") == "an hour's work\n"


@pytest.mark.parametrize("at_arming", [True, False])
def test_what_does_not_fit_asks_and_the_rest_still_passes(world, at_arming):
    if at_arming:
        write_too_large(world, "data/big.bin")
    world.arm()
    write_too_large(world, "data/big.bin")
    world.write("node_modules/a.js", "")
    for command in ("rm -rf data", "find . -name '*.bin' -delete", ": > data/big.bin"):
        assert "which no checkpoint holds" in world.bash(command).reason, command
    assert world.tool("Write", file_path="data/big.bin").decision == "ask"
    assert world.bash("find . -name '*.orig' -delete; rm -rf node_modules; mv data old").silent


def test_a_save_that_fails_asks(world):
    world.arm()
    [store] = world.belay_dir.glob("loops/*/checkpoints")
    store.rename(store.with_name("moved"))
    store.write_text("no longer a folder")
    assert world.bash("rm app.py").decision == "ask"


def test_beyond_the_loops_folder_edits_pass_and_only_committed_files_may_be_deleted(world):
    world.write("web/dirty.js", "not committed\n")
    world.arm("--cwd", "api")
    assert world.tool("Edit", file_path="web/dirty.js").silent
    assert world.bash("rm web/clean.js").silent
    assert world.bash("rm web/dirty.js").decision == "ask"


@pytest.mark.parametrize("place", ["../tmp/other", ".claude/worktrees/other"])
def test_another_worktrees_work_is_guarded_even_in_a_temporary_folder(world, place):
    world.git("worktree", "add", place)
    world.arm()
    for command in (f"rm -rf {place}", f"rm {place}/app.py", f"git -C {place} reset --hard"):
        assert world.bash(command).decision == "ask", command


def test_a_subagent_works_freely_in_the_worktree_that_it_was_given(world):
    world.git("worktree", "add", ".claude/worktrees/agent-1")
    world.arm()
    there = str(world.project / ".claude/worktrees/agent-1")
    assert world.tool("Edit", fields={"cwd": there}, file_path="app.py").silent
    assert world.bash("rm app.py", cwd=there).silent


@pytest.mark.parametrize("command", ["rm .env", "rm -rf * .env", "git clean -fdx"])
@pytest.mark.parametrize("pattern", ["^(rm|git clean) ", "^Bash$"])
def test_what_an_override_frees_is_still_saved_first(world, pattern, command):
    world.arm("--allow", pattern)
    world.write(".env", "written after arming\n")
    assert world.bash(command).silent
    assert saved(world, ".env") == "written after arming\n"


def test_what_an_override_frees_passes_even_if_it_cannot_be_saved(world):
    world.configure(allow_overrides=["^rm -rf data$"])
    world.arm()
    write_too_large(world, "data/big.bin")
    world.write("data/a.db", "small\n")
    assert world.bash("rm -rf data").silent
    assert saved(world, "data/a.db") == "small\n"


def test_the_agent_can_take_back_a_test_that_it_weakened(world):
    world.write("tests/test_app.py", "def test_total():\n    assert open('total').read() == '100'\n")
    world.git("add", "tests")
    world.git("commit", "-m", "a test")
    world.arm("--unattended", check="pytest -q -p no:cacheprovider")
    world.write("tests/test_app.py", "def test_total():\n    pass\n")
    assert "tests/test_app.py" in world.stop().context
    assert world.bash("git checkout HEAD -- tests/test_app.py").silent
    world.git("checkout", "HEAD", "--", "tests/test_app.py")
    world.write("total", "100")
    world.stop()
    assert world.state() == "converged"
