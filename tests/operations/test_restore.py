"""`belay restore`, `belay diff` and what the report says of them, through the doors."""

import os
import random
import shutil
import sys
import time

import pytest

from belay.checkpoints import limits
from belay.engines.embedded import saving
from belay.store.database import open_store
from projects import Project
from released.format1 import Format1
from world import OTHER_SESSION, ROOT, SESSION

AGENT = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": SESSION}


@pytest.fixture
def shop(world):
    """A repository with the user's uncommitted and ignored files in it."""
    project = Project(world.project)
    project.write({"cart.py": "total = 90\n", "src/tax.py": "rate = 1\n", ".gitignore": ".env\nuploads/\n"})
    project.commit()
    project.write({".env": "KEY=hunter2\n", "notes.md": "mine\n"}, mode=0o600)
    return project


def run(world, command, **options):
    done = world.run("sh", "-c", command, **options)
    assert done.returncode == 0, done.stderr


def test_a_loop_puts_nothing_in_the_project_or_its_repository(world, shop):
    before = shop.state(with_git=True)
    world.arm()
    world.stop()
    world.belay("report"), world.belay("diff"), world.belay("restore", "--all")
    assert shop.state(with_git=True) == before


def test_all_goes_back_to_before_the_first_run_of_a_fixing_check(world, shop):
    armed = shop.state()
    world.arm(check="echo fixed > cart.py; false")
    shop.write({"new/module.py": ""})
    worked = shop.state()
    reply = world.json("restore", "--all")
    assert (reply["restored"], reply["removed"]) == (["cart.py", "new/module.py"], ["new/module.py"])
    assert shop.state() == armed
    run(world, reply["undo"], cwd=world.home)
    assert shop.state() == worked


def test_every_door_restores_a_round(world, shop, server):
    world.arm()
    for total in (91, 92):
        shop.write({"cart.py": f"total = {total}\n"})
        world.stop()
    assert "restored  cart.py" in world.type("/belay-restore --all --to 1").told
    assert (shop / "cart.py").read_text() == "total = 91\n"
    assert server.call("belay_restore", files=[str(shop / "cart.py")], to=2)["restored"] == ["cart.py"]
    assert (shop / "cart.py").read_text() == "total = 92\n"
    assert world.belay("restore", "../cart.py", "--to", "undone", cwd=shop / "src").returncode == 0
    assert (shop / "cart.py").read_text() == "total = 91\n"


def test_what_was_left_is_named(world, shop):
    world.arm()
    shop.write({".env": "KEY=new\n", "pkg/a.py": "", "pkg/__pycache__/a.pyc": ""})
    done = world.belay("restore", "--all")
    assert done.returncode == 0
    assert ".env  ignored, so restored only by name" in done.stdout
    assert "pkg/  ignored files or caches are still in it" in done.stdout


def test_a_file_that_cannot_be_put_back_fails_the_command(world, shop):
    world.arm()
    (shop / "cart.py").unlink()
    shop.write({"cart.py/.env": "KEY=1"})
    done = world.belay("restore", "--all")
    assert (done.returncode, "cart.py  " in done.stdout.partition("Left as it is")[2]) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name the files to put back, or give --all"),
        (["cart.py", "--all"], "either files or --all"),
        (["cart.py", "crat.py"], "no copy of crat.py"),
        (["../elsewhere"], "no copy of ../elsewhere"),
        ([""], "not the name of a file"),
        (["--all", "--to", "7"], "the last round of finish-the-work is 0"),
        (["--all", "--to", "best"], "has no metric"),
        (["--all", "--to", "HEAD~1"], "no checkpoint called 'HEAD~1'"),
    ],
)
def test_a_request_that_is_not_clear_changes_nothing(world, shop, arguments, message):
    world.arm()
    shop.write({"cart.py": "work"})
    done = world.belay("restore", *arguments)
    assert done.returncode != 0
    assert message in done.stderr
    assert (shop / "cart.py").read_text() == "work"


def test_the_agents_restore_is_in_the_report_with_the_way_back(world, shop):
    world.arm()
    shop.write({"notes.md": "the user's later edit\n"})
    assert world.belay("restore", "notes.md", **AGENT).returncode == 0
    assert "Claude put files back as they were at arming" in world.belay("report").stdout
    (happening,) = [each for each in world.json("report")["journal"] if each["kind"] == "restore"]
    assert (happening["by"], happening["paths"]) == ("agent", ["notes.md"])
    run(world, happening["way_back"], cwd=world.home, PATH=f"{ROOT}/bin:{world.env['PATH']}")
    assert (shop / "notes.md").read_text() == "the user's later edit\n"


def test_the_agent_restores_only_in_its_own_unfinished_loop(world, shop):
    world.arm()
    shop.write({"done": ""})
    stranger = AGENT | {"CLAUDE_CODE_SESSION_ID": OTHER_SESSION}
    assert "not this session's loop" in world.belay("restore", "--all", **stranger).stderr
    world.stop()
    assert "only the user" in world.belay("restore", "--all", **AGENT).stderr
    assert world.json("restore", "--all")["removed"] == ["done"]


def test_two_loops_in_one_tree_are_said_plainly(world, shop):
    world.arm()
    second = world.arm(session=OTHER_SESSION, objective="other work")
    assert any("finish-the-work works in this folder too" in warning for warning in second["warnings"])
    shop.write({"cart.py": "work"})
    assert "--all would undo its work" in world.belay("restore", "--all", **AGENT).stderr
    assert (
        "other-work works in this folder" in world.json("restore", "--all", "--goal", "finish-the-work")["warnings"][0]
    )


def test_a_restore_never_moves_head_and_says_where_it_is(world, shop):
    world.arm()
    shop.write({"cart.py": "work"})
    shop.commit()
    assert "HEAD has moved" in world.json("restore", "cart.py")["warnings"][0]
    shop.git("checkout", "--quiet", "--force", "-b", "night")
    head = shop.git("rev-parse", "HEAD")
    assert "the branch main, and this is the branch night" in world.json("restore", "--all")["warnings"][0]
    assert (shop.git("rev-parse", "HEAD"), shop.git("status", "--short", "cart.py")) == (head, "M cart.py")


def test_a_project_that_has_moved_is_said_plainly(world, shop):
    world.arm()
    shop.root.rename(world.root / "moved")
    done = world.belay("restore", "--all", "--goal", "finish-the-work", cwd=world.home)
    assert "project is gone. Its checkpoints are safe" in done.stderr


def test_the_report_names_what_git_cannot_bring_back(world, shop):
    armed = shop.state()
    world.arm()
    (shop / ".env").unlink()
    shop.write({"notes.md": "overwritten\n", "cart.py": "work\n"})
    report = world.belay("report").stdout
    assert "`.env` was deleted" in report
    assert "hunter2" not in report + world.belay("report", "--markdown").stdout + world.belay("diff").stdout
    losses = world.json("report", cwd=shop / "src")["not_in_git"]
    assert [(loss["path"], loss["change"]) for loss in losses] == [(".env", "deleted"), ("notes.md", "modified")]
    for loss in losses:
        run(world, loss["way_back"], cwd=shop / "src")
    assert [shop.state()[path] for path in (".env", "notes.md")] == [armed[".env"], armed["notes.md"]]


def test_a_file_that_came_and_went_between_rounds_can_be_found(world, shop):
    world.arm()
    shop.write({"uploads/a[1].png": "photo"})
    assert world.bash("rm -rf uploads").silent
    shutil.rmtree(shop / "uploads")
    assert "Another checkpoint has it" in world.belay("restore", "uploads/a[1].png").stderr
    (loss,) = world.json("report")["not_in_git"]
    run(world, loss["way_back"])
    assert (shop / "uploads/a[1].png").read_text() == "photo"


def test_a_file_that_changed_before_it_was_deleted_has_both_ways_back(world, shop):
    world.arm()
    shop.write({".env": "KEY=rotated\n"})
    assert world.bash("rm .env").silent
    (shop / ".env").unlink()
    (loss,) = world.json("report")["not_in_git"]
    for way, content in (("way_back", "KEY=hunter2\n"), ("way_to_last", "KEY=rotated\n")):
        run(world, loss[way])
        assert (shop / ".env").read_text() == content


def test_arming_says_what_did_not_fit_and_the_report_says_if_it_went(world, shop):
    with (shop / "film.mov").open("wb") as sparse:
        sparse.truncate(limits.FILE_BYTES + 1)
    assert any("do not hold film.mov (too large to save)" in warning for warning in world.arm()["warnings"])
    (shop / "film.mov").unlink()
    assert "`film.mov` was deleted, and no copy was kept" in world.belay("report").stdout


def test_diff_compares_arming_or_a_round_with_a_round_or_now(world, shop):
    world.arm()
    long_line = "total = 91  # " + "wide " * 60
    shop.write({"cart.py": f"{long_line}\n"})
    world.stop()
    shop.write({"src/tax.py": "rate = 2\n"})
    assert f"-total = 90\n+{long_line}\n" in world.belay("diff").stdout
    assert "tax.py" not in world.belay("diff", "--to", "1").stdout
    assert [file["path"] for file in world.json("diff", "--from", "1")["files"]] == ["src/tax.py"]
    assert "changed 2 files from arming to now (+2 -2)" in world.belay("diff", "--stat").stdout


def test_the_home_folder_is_refused(world):
    arguments = ("loop", "create", "--objective", "tidy", "--check", "false", "--session-id", SESSION)
    assert "your whole home folder" in world.belay(*arguments, cwd=world.home).stderr
    assert list(world.belay_dir.glob("loops/*")) == []


def test_ended_loops_make_way_for_live_ones(world, shop, monkeypatch):
    for number in range(3):
        shop.write({"model.bin": random.Random(number).randbytes(200_000)})
        world.arm(objective=f"night {number}")
    monkeypatch.setattr(limits, "TOTAL_BYTES", 500_000)
    with open_store() as store:
        saving.prune(store, now=time.time())
    assert "have been removed" in world.belay("diff", "night-0").stderr
    assert [world.belay("diff", slug).returncode for slug in ("night-1", "night-2")] == [0, 0]
    monkeypatch.setattr(limits, "TOTAL_BYTES", 1)
    with open_store() as store:
        saving.prune(store, now=time.time())
    assert [world.belay("diff", slug).returncode for slug in ("night-1", "night-2")] == [1, 0]


@pytest.mark.parametrize("occasion", ["arming elsewhere", "purging"])
def test_the_refs_of_an_old_loop_leave_the_repository(world, occasion):
    shop = Project(Format1(world).folder("shop"))
    assert shop.git("for-each-ref", "refs/belay")
    if occasion == "purging":
        assert world.belay("uninstall", "--purge").returncode == 0
    else:
        world.arm(cwd=Project(world.root / "elsewhere").root)
    assert shop.git("for-each-ref", "refs/belay") == ""


@pytest.mark.skipif(sys.platform != "linux", reason="macOS refuses names that are not UTF-8")
def test_odd_names_and_bytes_pass_through_every_reply(world, shop, server):
    name = os.fsdecode(b"-caf\xe9 $(x)\x1b[2J.txt")
    shop.write({name: b"caf\xe9\n"})
    armed = shop.state()
    world.arm()
    for restore in (lambda: world.belay("restore", "--", name).stdout, lambda: server.call("belay_restore", all=True)):
        shop.write({name: b"th\xe9\n"})
        run(world, '"$BELAY" diff > ../piped', BELAY=ROOT / "bin/belay")
        assert (world.root / "piped").read_bytes().endswith(b"-caf\xe9\n+th\xe9\n")
        screens = [world.belay(*verb) for verb in (["diff", "--stat"], ["diff", "--json"], ["report"])]
        assert [(done.returncode, "\x1b" in done.stdout) for done in screens] == [(0, False)] * 3
        assert "caf" in str(restore())
        assert shop.state() == armed
