import os
import shutil

import pytest

from belay.base.errors import BelayError
from belay.checkpoints import Checkpoints, limits
from belay.checkpoints.records import LeftOut


def test_a_restore_is_exact_and_can_be_undone(project, checkpoints):
    project.write({"debug.log": "old\n", "run.sh": "true\n"}, mode=0o750)
    (project / "empty").mkdir(0o700)
    (project / "link").symlink_to("cart.py")
    armed, first = project.state(), checkpoints.begin().id
    project.write({"debug.log": "new\n", "empty/filled.py": "", "new/deep/file.py": "x"})
    shutil.rmtree(project / "tests")
    (project / "link").unlink()
    (project / "run.sh").chmod(0o644)
    worked = project.state()
    restored = checkpoints.restore(first)
    assert (project.state(), restored.left) == (armed, [])
    checkpoints.restore(restored.before)
    assert project.state() == worked


def test_an_ignored_file_is_restored_only_by_name(project, checkpoints):
    project.write({".env": "KEY=1", "data/uploads/a.png": "a"}, mode=0o600)
    armed, first = project.state(), checkpoints.begin().id
    (project / ".env").unlink()
    shutil.rmtree(project / "data")
    assert checkpoints.restore(first).left == [LeftOut(".env", "ignored"), LeftOut("data/uploads/a.png", "ignored")]
    assert not (project / ".env").exists()
    checkpoints.restore(first, [".env", "data"])
    assert project.state() == armed


def test_naming_a_folder_brings_its_ignored_files_back_and_replaces_none(project, checkpoints):
    project.write({".gitignore": "*.png\n", "tests/gone.png": "old", "tests/edited.png": "old"})
    first = checkpoints.begin().id
    (project / "tests/gone.png").unlink()
    project.write({"tests/edited.png": "new", "tests/new.png": "new"})
    restored = checkpoints.restore(first, ["tests"])
    assert (restored.written, restored.removed) == (["tests/gone.png"], [])
    assert restored.left == [LeftOut("tests/edited.png", "ignored"), LeftOut("tests/new.png", "ignored")]


def test_a_secret_added_with_its_ignore_line_is_left_alone(project, checkpoints):
    first = checkpoints.begin().id
    project.write({"secrets.toml": "KEY=1", ".gitignore": "secrets.toml\n"})
    assert checkpoints.restore(first).left == [LeftOut("secrets.toml", "ignored")]
    assert (project / "secrets.toml").read_text() == "KEY=1"


def test_a_folder_with_an_ignored_file_is_not_replaced(project, checkpoints):
    first = checkpoints.begin().id
    (project / "cart.py").unlink()
    project.write({"cart.py/.env": "KEY=1"})
    assert LeftOut("cart.py", "in-the-way") in checkpoints.restore(first).left
    assert (project / "cart.py/.env").read_text() == "KEY=1"


def test_what_did_not_fit_is_neither_overwritten_nor_removed(project, checkpoints, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    project.write({"shrinks.bin": "x" * 200})
    first = checkpoints.begin().id
    project.write({"shrinks.bin": "x", "cart.py": "y" * 200})
    worked = project.state()
    assert checkpoints.restore(first).left == [LeftOut("cart.py", "in-the-way"), LeftOut("shrinks.bin", "too-large")]
    assert project.state() == worked


def test_build_output_that_lost_its_ignore_line_is_left(project, checkpoints):
    project.write({".gitignore": "dist/\n", "dist/app.js": "built", "package.json": "{}"})
    first = checkpoints.begin().id
    project.write({".gitignore": ""})
    assert checkpoints.restore(first).left == [LeftOut("dist/app.js", "ignored")]
    assert (project / "dist/app.js").exists()


def test_filters_and_line_ends_are_not_applied(project, checkpoints):
    project.git("config", "filter.strip.clean", "head -1")
    project.git("config", "core.autocrlf", "true")
    project.write({".gitattributes": "*.ipynb filter=strip\n* text=auto ident\n", "a.ipynb": b"$Id$\r\noutputs\n"})
    project.commit()
    armed, first = project.state(), checkpoints.begin().id
    project.write({"a.ipynb": "gone"})
    checkpoints.restore(first)
    assert project.state() == armed


def test_a_link_that_replaced_a_folder_is_not_followed(project, checkpoints, tmp_path):
    first = checkpoints.begin().id
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    shutil.rmtree(project / "tests")
    (project / "tests").symlink_to(elsewhere)
    assert checkpoints.restore(first, ["tests/test_cart.py"]).left == [LeftOut("tests/test_cart.py", "in-the-way")]
    checkpoints.restore(first)
    assert (project / "tests/test_cart.py").exists()
    assert os.listdir(elsewhere) == []


def test_a_misspelt_name_restores_nothing(project, checkpoints):
    first = checkpoints.begin().id
    project.write({"cart.py": "new"})
    with pytest.raises(BelayError, match="is neither in that checkpoint"):
        checkpoints.restore(first, ["cart.py", "crat.py"])
    assert (project / "cart.py").read_text() == "new"


def test_a_checkpoint_outlives_the_repository(project, checkpoints):
    armed, first = project.state(), checkpoints.begin().id
    shutil.rmtree(project.root)
    project.root.mkdir()
    checkpoints.restore(first)
    assert project.state() == armed


def test_write_back_touches_only_the_named_files(project, checkpoints):
    first = checkpoints.begin().id
    project.write({"cart.py": "new", "tests/test_cart.py": "weak", "conftest.py": "hook"})
    worked, second = project.state(), checkpoints.take().id
    checkpoints.write_back(first, ["tests/test_cart.py", "conftest.py"])
    assert (project / "tests/test_cart.py").read_text() == "assert total\n"
    assert (project / "cart.py").read_text() == "new"
    assert not (project / "conftest.py").exists()
    checkpoints.write_back(second, ["tests/test_cart.py", "conftest.py"])
    assert project.state() == worked


def test_a_file_above_the_project_is_held_once_included(project, tmp_path):
    checkpoints = Checkpoints(tmp_path / "loop", project / "tests")
    blind = checkpoints.begin().id
    checkpoints.include(["../cart.py"])
    first = checkpoints.take().id
    assert checkpoints.changes(blind) == []
    project.write({"cart.py": "new"})
    assert checkpoints.restore(first).left == [LeftOut("../cart.py", "outside")]
    checkpoints.restore(first, ["../cart.py"])
    assert (project / "cart.py").read_text() == "total = 90\n"


def test_checkpoints_follow_the_loop_into_a_worktree(project, checkpoints, tmp_path):
    first = checkpoints.begin()
    project.git("worktree", "add", "--quiet", "-b", "night", ".claude/worktrees/night")
    moved = Checkpoints(tmp_path / "loop", project / ".claude/worktrees/night")
    there = moved.take()
    assert (there.fingerprint, there.branch, there.head) == (first.fingerprint, "night", project.git("rev-parse", "@"))
    assert LeftOut(".claude/worktrees/night/", "worktree") in checkpoints.take().left_out
    assert checkpoints.changes(first.id) == []


def test_a_read_only_folder_is_restored_and_stays_read_only(project, checkpoints):
    (project / "tests").chmod(0o555)
    armed, first = project.state(), checkpoints.begin().id
    (project / "tests").chmod(0o755)
    project.write({"tests/test_cart.py": "weak", "tests/new/test_more.py": ""})
    (project / "tests").chmod(0o555)
    assert checkpoints.restore(first).left == []
    assert project.state() == armed
