import json

import pytest

from belay.checkpoints import Checkpoints
from belay.checkpoints.records import LeftOut
from projects import Project
from released.format1 import Format1


@pytest.fixture
def old_loop(world):
    """Return the checkpoints and the project of the 0.1.0 loop that was armed in a folder."""
    format1 = Format1(world)

    def find(name):
        root = format1.folder(name)
        records = world.belay_dir.glob("loops/*/protected.json")
        folder = next(path.parent for path in records if json.loads(path.read_text())["root"] == str(root))
        return Checkpoints(folder, root), Project(root)

    return find


def test_a_snapshot_becomes_the_first_checkpoint_and_leaves_the_repository(old_loop):
    checkpoints, shop = old_loop("shop")
    ref = shop.git("for-each-ref", "--format=%(refname)", "refs/belay")
    armed = {path: shop.git("show", f"{ref}:{path}") for path in shop.git("ls-tree", "-r", "--name-only", ref).split()}
    (shop / "notes.txt").unlink()
    shop.write({"cart.py": "broken", "new/module.py": ""})
    first = checkpoints.migrate()
    assert shop.git("for-each-ref", "refs/belay") == ""
    assert not (checkpoints.folder.parent / "restore.sh").exists()
    assert checkpoints.migrate() == first
    assert checkpoints.restore(first).left == []
    assert {path: content.decode().strip() for path, (_, content) in shop.state().items()} == armed


def test_work_that_the_old_script_undid_is_kept(old_loop, world):
    checkpoints, shop = old_loop("shop")
    shop.write({"cart.py": "a night's work\n"})
    assert world.run("sh", checkpoints.folder.parent / "restore.sh").returncode == 0
    checkpoints.migrate()
    assert shop.git("for-each-ref", "refs/belay") == ""
    assert checkpoints.read(checkpoints.kept("undone"), "cart.py").data == b"a night's work\n"


def test_modes_come_from_the_old_script(old_loop):
    checkpoints, shop = old_loop("shop")
    with (checkpoints.folder.parent / "restore.sh").open("a") as script:
        script.write("printf '%s\\0' ./notes.txt | xargs -0 chmod 600 || true\n")
    (shop / "notes.txt").unlink()
    assert checkpoints.read(checkpoints.migrate(), "notes.txt").mode == 0o100600


def test_without_git_the_tests_are_held_and_changed_source_is_named(old_loop):
    checkpoints, plain = old_loop("plain")
    test = (plain / "test_cart.py").read_text()
    plain.write({"test_cart.py": "", "cart.py": "the agent's work"})
    assert checkpoints.restore(checkpoints.migrate()).left == [LeftOut("cart.py", "not-recorded")]
    assert (plain / "test_cart.py").read_text() == test
    assert (plain / "cart.py").read_text() == "the agent's work"


def test_a_new_loop_has_nothing_to_migrate(checkpoints):
    assert checkpoints.migrate() is None
    first = checkpoints.begin()
    assert checkpoints.migrate() == first.id
