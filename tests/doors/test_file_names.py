"""File names that are not UTF-8, as an archive from an older system leaves them."""

import json
import os
import sys

import pytest

from world import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="APFS refuses such names")

SOURCE = os.fsdecode(b"caf\xe9.txt")
TEST = os.fsdecode(b"tests/test_\xff.sh")


@pytest.fixture(params=["in git", "without git"])
def project(request, world):
    world.write(SOURCE, "mine")
    world.write(TEST, "test -e done\n")
    if request.param == "in git":
        world.git("init", "-q")
        world.git("add", ".")
        world.git("commit", "-qm", "start")
    world.arm(check="ls; sh tests/test_*.sh")


def test_every_screen_shows_them(world, project):
    world.write(SOURCE, "changed")
    world.write(os.fsdecode(b"new\xfe/\xfd.py"), "x = 1\n")
    assert "hold 1" in world.stop().context
    world.write("done", "")
    world.stop()
    assert world.state() == "converged"
    for verb in (["status"], ["report"], ["report", "--markdown"], ["report", "--json"], ["log"], ["loop", "list"]):
        done = world.belay(*verb)
        assert (done.returncode, done.stderr) == (0, ""), verb
    assert "caf" in world.type("/belay-report").told
    assert b"+changed" in os.fsencode(
        world.run("sh", "-c", '"$0" diff | tr -cd "[:print:]"', ROOT / "bin/belay").stdout
    )
    assert not (world.belay_dir / "errors.log").exists()


@pytest.mark.parametrize("files", [[SOURCE, TEST], ["--all"]])
def test_they_are_restored(world, project, files):
    world.write(SOURCE, "changed")
    (world.project / TEST).unlink()
    world.stop()
    done = world.belay("restore", *files)
    assert done.returncode == 0, done.stderr
    assert (world.project / SOURCE).read_text() == "mine"
    assert (world.project / TEST).read_text() == "test -e done\n"
    assert world.belay("report").returncode == 0


def test_a_test_with_such_a_name_is_protected(world, project):
    world.write(TEST, "true\n")
    assert "tests/test_" in world.stop().context
    world.stop()
    assert world.state() == "needs-review"
    assert "tests/test_" in world.belay("report").stdout


def test_a_project_in_such_a_folder_is_refused_with_the_cause(world):
    folder = world.write(os.fsdecode(b"d\xe9mo/a"), "").parent
    done = world.belay("loop", "create", "--objective", "x", "--check", "false", "--scope", "global", cwd=folder)
    assert "not UTF-8" in json.loads(done.stdout)["error"]
    assert world.belay("status", cwd=folder).returncode == 0
    assert not (world.belay_dir / "errors.log").exists()
