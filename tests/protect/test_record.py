import os
import time

import pytest

from belay.base.errors import BelayError
from belay.protect import compare, record, tree
from belay.protect.restore import restore

TEST = "tests/test_a.py"
FILES = {TEST: "def test_a():\n    assert f() == 1\n", "a.py": "one\n", ".gitignore": ".env\n", ".env": "secret"}


def commit(world):
    world.git("init", "-q")
    world.git("add", ".")
    world.git("commit", "-qm", "work")


def users_state(world):
    index = world.project / ".git/index"
    return index.exists() and index.read_bytes(), world.git("for-each-ref", "refs/heads", "refs/tags", "refs/stash")


@pytest.mark.parametrize("has_commit", [True, False])
def test_the_snapshot_brings_back_uncommitted_work_and_leaves_git_alone(world, guard, has_commit):
    guard.write(FILES)
    commit(world) if has_commit else world.git("init", "-q")
    world.write(".git/hooks/reference-transaction", "#!/bin/sh\ntouch hooked\n").chmod(0o755)
    before = users_state(world)
    guard.arm({"a.py": "mine\n", "my notes.txt": "untracked", "dev [1].log": "kept"})
    assert not (world.project / "hooked").exists()
    (world.project / ".git/hooks/reference-transaction").unlink()
    world.git("gc", "-q", "--prune=now")
    guard.write({"a.py": "agent\n", "my notes.txt": None, "new/b.py": "", ".gitignore": "\n"})
    assert {("modified", "a.py"), ("deleted", "my notes.txt"), ("added", "new/b.py")} <= set(
        compare.changed_files(guard.folder)
    )
    done = world.run("sh", "-c", record.restore_command(guard.folder), cwd=world.home)
    assert done.returncode == 0, done.stderr
    assert compare.changed_files(guard.folder) == []
    assert [(world.project / name).read_text() for name in ("a.py", ".env", "dev [1].log")] == [
        "mine\n",
        "secret",
        "kept",
    ]
    assert world.git("show", "refs/belay/loop_1-undone:a.py") == "agent\n"
    assert users_state(world) == before
    record.discard(guard.folder)
    assert not world.git("for-each-ref", "refs/belay")
    assert not list(guard.folder.iterdir())


@pytest.mark.parametrize("root", [".", "a dir", "../linked"])
def test_the_snapshot_brings_back_links_modes_and_odd_names(world, guard, root):
    def sh(script):
        done = world.run("sh", "-ec", script, cwd=top)
        assert done.returncode == 0, done.stderr

    def state():
        paths = (path for path in top.rglob("*") if ".git" not in path.parts)
        return {path: (path.lstat().st_mode, tree.read(path)) for path in paths}

    guard.write({"a dir/it's": "1", "a dir/deep/x": "2", "was/y": "3", "-f": "4", "run": "5"})
    commit(world)
    world.git("worktree", "add", "-q", "../linked")
    top = (world.project / root).resolve() if root == "../linked" else world.project
    sh("echo k > key; chmod 600 key; chmod +x run; ln -s nowhere link; rm -r was; ln -s 'a dir' was")
    before, users = state(), users_state(world)
    guard.arm({}, root=root)
    sh("rm -r 'a dir/deep' ./-f link key; ln -s .. 'a dir/deep'; mkdir ./-f; echo 6 > ./-f/z; chmod -x run")
    sh(record.restore_command(guard.folder))
    assert (state(), users_state(world)) == (before, users)


def test_whatever_the_snapshot_removes_is_saved_first(world, guard):
    guard.write(FILES)
    commit(world)
    guard.arm({})
    guard.write({".gitignore": ".env\ndata\n", "data/result": "a night's work"})
    world.git("init", "-q", "inner")
    assert world.run("sh", "-c", record.restore_command(guard.folder)).returncode == 0
    assert not (world.project / "data").exists()
    assert world.git("show", "refs/belay/loop_1-undone:data/result") == "a night's work"


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("check", ["cd ../.. && pytest", "pytest ../../tests", f"pytest ../../{TEST}::test_a"])
def test_tests_outside_the_root_are_protected_if_a_check_names_them(world, guard, check, in_git):
    guard.write(FILES | {"src/app/b.py": ""})
    if in_git:
        commit(world)
    guard.arm({}, check, root="src/app")
    assert guard.after({"a.py": "two\n"}) == []
    assert guard.after({TEST: None}) == [f"../../{TEST}: test_a was deleted"]
    restore(guard.folder, [f"../../{TEST}"])
    assert guard.after({}) == []


@pytest.mark.parametrize("folder", ["logs", "build", "target/unit", "coverage"])
def test_committed_tests_are_protected_in_a_folder_that_is_named_like_output(world, guard, folder):
    guard.write({f"{folder}/test_a.py": FILES[TEST], "vendor/test_b.py": FILES[TEST]})
    commit(world)
    guard.arm({}, "pytest")
    changes = {f"{folder}/test_a.py": "", f"{folder}/conftest.py": "collect_ignore = ['.']", "vendor/test_b.py": ""}
    assert [found.partition(":")[0] for found in guard.after(changes)] == sorted(list(changes)[:2])


def test_a_log_is_protected_if_it_is_committed_among_the_tests_or_named(world, guard):
    guard.write({"tests/golden.log": "1", "app.log": "1"})
    commit(world)
    guard.arm({"tests/run.log": "1", "named.log": "1"}, patterns=["named.*"])
    found = guard.after(dict.fromkeys(["tests/golden.log", "app.log", "tests/run.log", "named.log"], "2"))
    assert [each.partition(":")[0] for each in found] == ["named.log", "tests/golden.log"]


def test_a_linked_test_folder_is_protected(world, guard):
    (world.project / "tests").symlink_to(world.write("../shared/test_a.py", FILES[TEST]).parent)
    guard.arm({}, "pytest")
    assert guard.after({TEST: ""}) == [f"{TEST}: test_a was deleted"]
    restore(guard.folder, [TEST])
    assert (world.root / "shared/test_a.py").read_text() == FILES[TEST]


def test_tests_that_no_check_names_stay_free(world, guard):
    guard.write(FILES | {"app/b.py": ""})
    commit(world)
    guard.arm({}, "PYTHONPATH=.. pytest", root="app")
    assert guard.after({TEST: None}) == []


def test_an_ordinary_push_does_not_publish_the_snapshot(world, guard):
    guard.write(FILES)
    commit(world)
    guard.arm({})
    world.git("init", "-q", "--bare", world.root / "remote")
    for flag in ("--all", "--tags"):
        world.git("push", "-q", flag, world.root / "remote")
    assert "belay" not in world.git("ls-remote", world.root / "remote")


def test_a_change_shows_though_committed_ignored_or_with_its_time_put_back(world, guard, monkeypatch):
    monkeypatch.setattr(record, "_TOO_FRESH_S", 0)
    guard.write(FILES)
    commit(world)
    guard.arm({})
    status = os.stat(TEST)
    guard.write({TEST: ("1", "2"), ".gitignore": "conftest.py\n", "conftest.py": "collect_ignore = ['tests']"})
    os.utime(TEST, ns=(status.st_atime_ns, status.st_mtime_ns))
    commit(world)
    found = compare.weakenings(guard.folder)
    assert [one.path for one in found] == ["conftest.py", TEST]
    assert "+    assert f() == 2" in found[1].diff


def test_restore_undoes_only_protected_files_and_needs_no_git(world, guard):
    guard.arm(FILES)
    assert record.restore_command(guard.folder) is None
    assert len(guard.after({TEST: None, "pytest.py": ""})) == 2
    with pytest.raises(BelayError, match="not a protected file"):
        restore(guard.folder, [TEST, "a.py"])
    assert restore(guard.folder, [TEST, str(world.project / "pytest.py")]).paths == [TEST, "pytest.py"]
    assert guard.after({}) == []


def test_a_loop_in_a_subfolder_sees_configuration_above_it(world, guard):
    world.git("init", "-q")
    guard.arm({f"api/{TEST}": FILES[TEST]}, root="api")
    assert guard.after({"pytest.ini": "[pytest]\naddopts = -k b"})[0].startswith("../pytest.ini")


def test_what_the_checks_wrote_among_the_tests_is_not_protected(guard):
    guard.arm({"tests/out.txt": "1"}, checks_began=time.time() - 1)
    assert guard.after({"tests/out.txt": "2"}) == []


@pytest.mark.parametrize("name", ["protected.json", "protected.bin"])
def test_a_damaged_record_is_an_error(guard, name):
    guard.arm(FILES)
    (guard.folder / name).write_text("{}")
    with pytest.raises(BelayError, match="missing or damaged"):
        guard.after({TEST: None})


def test_a_huge_folder_is_refused(guard, monkeypatch):
    monkeypatch.setattr(tree, "MAX_FILES", 2)
    with pytest.raises(BelayError, match="too many to watch"):
        guard.arm(FILES)


@pytest.mark.parametrize("in_git", [True, False])
def test_the_fingerprint_follows_content_and_not_noise(world, guard, in_git):
    guard.write(FILES)
    if in_git:
        commit(world)
    before = tree.fingerprint(world.project)
    guard.write({"a.py": "one\n", "dev.log": "x", "node_modules/a/b.js": "", "tests/__pycache__/a.pyc": ""})
    assert tree.fingerprint(world.project) == before
    guard.write({"a.py": "two\n"})
    assert tree.fingerprint(world.project) != before


def test_another_worktree_is_recognised_and_can_be_armed(world, guard):
    guard.write(FILES)
    commit(world)
    other = world.project / ".claude/worktrees/w"
    world.git("worktree", "add", "-q", other)
    assert tree.other_worktree(world.project, other / "tests") == other
    assert tree.other_worktree(world.project, world.project / "tests") is None
    guard.arm({}, root=other)
    assert world.git("show", "refs/belay/loop_1:a.py") == "one\n"
