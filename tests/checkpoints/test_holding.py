"""What a checkpoint holds, what it leaves out, and what it tells the gate."""

import os
import shutil
import sqlite3
import stat
import threading
from contextlib import closing

import pytest

from belay.base.errors import BelayError
from belay.checkpoints import Checkpoints, limits
from belay.checkpoints.records import LeftOut
from projects import Project

REPOSITORY = LeftOut(".git", "repository")


def test_nothing_goes_into_the_repository_and_the_store_is_private(project, checkpoints):
    project.write({".env.local": "KEY=1"}, mode=0o600)
    before = project.state(with_git=True)
    first = checkpoints.begin()
    checkpoints.patch(first.id)
    checkpoints.restore(first.id)
    assert project.state(with_git=True) == before
    stored = [checkpoints.folder, *checkpoints.folder.rglob("*")]
    assert [path for path in stored if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_folder_with_no_repository_obeys_its_ignore_file(tmp_path):
    plain = Project(tmp_path / "plain")
    plain.write({"a.py": "1", ".gitignore": ".env\n", ".env": "KEY=1", "node_modules/a.js": ""})
    checkpoints = Checkpoints(tmp_path / "loop", plain.root)
    first = checkpoints.begin()
    ignored = {path: file.ignored for path, file in checkpoints.files(first.id).items()}
    assert ignored == {"a.py": False, ".gitignore": False, ".env": True}
    assert (first.branch, first.head, first.left_out) == (None, None, ())


@pytest.mark.parametrize("folder", ["data", "data/deep"])
def test_a_project_that_the_repository_above_ignores_is_still_work(project, tmp_path, folder):
    project.write({f"{folder}/a.py": "1"})
    checkpoints = Checkpoints(tmp_path / "loop", project / folder)
    assert not checkpoints.files(checkpoints.begin().id)["a.py"].ignored


def test_a_repository_that_git_cannot_use_still_gets_a_checkpoint(project, checkpoints):
    project.git("config", "core.repositoryformatversion", "99")
    assert checkpoints.read(checkpoints.begin().id, "cart.py").data == b"total = 90\n"
    assert checkpoints.had_uncommitted_work(project / "cart.py")


def test_a_sha256_repository_shows_no_false_changes(tmp_path):
    project = Project(tmp_path / "project")
    project.write({"a.py": "1"})
    project.commit("--object-format=sha256")
    checkpoints = Checkpoints(tmp_path / "loop", project.root)
    first = checkpoints.begin()
    project.write({"a.py": "1"})
    assert (checkpoints.changes(first.id), len(first.head)) == ([], 64)


def test_the_branch_is_known_before_the_first_commit_and_absent_when_detached(project, checkpoints):
    project.git("checkout", "--quiet", "--detach")
    assert checkpoints.take().branch is None
    project.git("checkout", "--quiet", "--orphan", "fresh")
    assert checkpoints.take()[3:5] == ("fresh", None)


def test_tracked_files_are_held_whatever_their_folder_is_called(project, checkpoints):
    tracked = ["node_modules/patched/index.js", "fixture/pyvenv.cfg", "data/seed.csv", "dist/app.js"]
    project.write(dict.fromkeys(tracked, "kept"))
    project.git("add", "--force", *tracked)
    project.write({"node_modules/other/index.js": "installed"})
    files = checkpoints.files(checkpoints.begin().id)
    assert [files[path].ignored for path in tracked] == [False] * 4
    assert "node_modules/other/index.js" not in files


def test_an_ignored_folder_is_output_only_beside_a_manifest(project, checkpoints):
    project.write({".gitignore": "target/\n", "target/labels.csv": "", "app/Cargo.toml": "", "app/target/app": ""})
    files = checkpoints.files(checkpoints.begin().id)
    assert ("target/labels.csv" in files, "app/target/app" in files) == (True, False)


def test_ignored_files_are_held_smallest_first(project, checkpoints, monkeypatch):
    monkeypatch.setattr(limits, "IGNORED_BYTES", 100)
    project.write({".gitignore": ".env\ndata/\nuploads/\n*.bin\n", ".env": "KEY=1", "uploads/a": "a" * 40})
    project.write({"data/a": "a" * 60, "data/b": "b" * 60, "weights.bin": "w" * 70})
    first = checkpoints.begin()
    assert first.left_out == (REPOSITORY, LeftOut("data/", "no-room"), LeftOut("weights.bin", "no-room"))
    assert {".env", "uploads/a"} < checkpoints.files(first.id).keys()


def test_a_project_over_the_total_loses_only_its_largest_files(project, checkpoints, monkeypatch):
    monkeypatch.setattr(limits, "PROJECT_BYTES", 1000)
    project.write({"film.mp4": "f" * 900, "song.mp3": "s" * 300})
    assert checkpoints.begin().left_out == (REPOSITORY, LeftOut("film.mp4", "too-large"))


def test_too_many_files_are_refused(checkpoints, monkeypatch):
    monkeypatch.setattr(limits, "PROJECT_FILES", 3)
    with pytest.raises(BelayError, match="Arm the loop in a subfolder"):
        checkpoints.begin()


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(project, checkpoints):
    first = checkpoints.begin()
    times = (project / "cart.py").stat()
    project.write({"cart.py": "total = 91\n"})
    os.utime(project / "cart.py", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert [change.path for change in checkpoints.changes(first.id)] == ["cart.py"]


def test_a_pipe_is_passed_over(project, checkpoints):
    os.mkfifo(project / "pipe")
    assert "pipe" not in checkpoints.files(checkpoints.begin().id)


def test_the_home_folder_and_those_above_it_are_refused(world, tmp_path):
    world.write(world.home / ".ssh/id_ed25519", "secret")
    for root in (world.home, world.root, world.home / ".ssh"):
        with pytest.raises(BelayError, match="credentials"):
            Checkpoints(tmp_path / "loop", root).begin()
    assert not (tmp_path / "loop").exists()


def test_credentials_inside_a_project_are_not_copied(world, tmp_path):
    config = Project(world.home / ".config")
    config.write({"gh/hosts.yml": "token", "nvim/init.lua": "mine"})
    checkpoints = Checkpoints(tmp_path / "loop", config.root)
    first = checkpoints.begin()
    assert (list(checkpoints.files(first.id)), first.left_out) == (["nvim/init.lua"], (LeftOut("gh", "private"),))


def test_the_belay_folder_does_not_checkpoint_itself(project, monkeypatch):
    monkeypatch.setenv("BELAY_DIR", str(project / "state"))
    checkpoints = Checkpoints(project / "state/loops/one", project.root)
    assert checkpoints.begin() == checkpoints.take()


@pytest.mark.parametrize("has_stand_in", [False, True])
def test_a_missing_git_program_is_explained(checkpoints, monkeypatch, tmp_path, has_stand_in):
    programs = Project(tmp_path / "bin")
    if has_stand_in:
        programs.write({"git": "#!/bin/sh\necho 'xcrun: error: invalid active developer path' >&2; exit 1"}, mode=0o755)
    monkeypatch.setenv("PATH", str(programs.root))
    with pytest.raises(BelayError, match="Install git"):
        checkpoints.begin()


def test_a_project_that_moved_is_explained(project, checkpoints):
    checkpoints.begin()
    project.root.rename(project.root.with_name("moved"))
    with pytest.raises(BelayError, match="shop is gone"):
        checkpoints.take()


def count_rows(path):
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return database.execute("SELECT count(*) FROM orders").fetchone()[0]


def open_orders(path, journal):
    path.parent.mkdir(exist_ok=True)
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    database.executescript(f"PRAGMA journal_mode = {journal}; PRAGMA synchronous = OFF; CREATE TABLE orders (note)")
    return database


def test_a_database_comes_back_with_the_rows_in_its_log(project, checkpoints):
    path = project / "data/shop.db"
    with closing(open_orders(path, "WAL")) as database:
        database.execute("INSERT INTO orders VALUES ('paid')")
        first = checkpoints.begin().id
        database.execute("DELETE FROM orders")
        shutil.copy(f"{path}-wal", project / "later-log")
    (project / "later-log").rename(f"{path}-wal")  # as a crash would leave it
    undo = checkpoints.restore(first, ["data/shop.db"]).before
    assert count_rows(path) == 1
    checkpoints.restore(undo, ["data/shop.db"])
    assert count_rows(path) == 0


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_a_database_that_is_being_written_comes_back_whole(project, checkpoints, tmp_path, journal, world):
    path = project / "data/shop.db"
    open_orders(path, journal).close()
    writer = (
        "import sqlite3, sys, time\n"
        "database = sqlite3.connect(sys.argv[1], timeout=60)\n"
        "database.execute('PRAGMA synchronous = OFF')\n"
        "print(flush=True)\n"
        "while True:\n"
        "    with database:\n"
        "        database.executemany('INSERT INTO orders VALUES (randomblob(200))', [()] * 10)\n"
        "    time.sleep(0.001)\n"
    )
    with world.start("python", "-c", writer, path) as process:
        process.stdout.readline()
        try:
            taken = [checkpoints.take().id for _ in range(8)]
        finally:
            process.kill()
    for checkpoint in taken:
        copy = tmp_path / f"{checkpoint}.db"
        copy.write_bytes(checkpoints.read(checkpoint, "data/shop.db").data)
        assert count_rows(copy) % 10 == 0


def test_the_gate_learns_what_is_held_and_what_can_be_rebuilt(project, checkpoints, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    project.write({".gitignore": "data/\ndist/\n", "data/huge": "h" * 200, "data/small": "s", "dist/app.js": ""})
    project.write({"package.json": "{}"})
    (project / "out").symlink_to(project.root.parent)
    checkpoints.begin()
    expected = {
        "held": ["cart.py", "tests", "data/small", "out"],
        "rebuildable": ["dist", "dist/app.js", "node_modules"],
        "unheld": ["data", "data/huge", ".", ".git/objects", "..", "out/other", "../shop-2"],
    }
    for coverage, paths in expected.items():
        assert [checkpoints.coverage(project / path) for path in paths] == [coverage] * len(paths)


def test_saving_holds_the_current_bytes_and_names_the_rest(project, checkpoints, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    checkpoints.begin()
    project.write({".env": "KEY=2", "data/huge": "h" * 200})
    assert checkpoints.save([project / ".env"]) == []
    assert checkpoints.read(checkpoints.ids()[-1], ".env").data == b"KEY=2"
    assert checkpoints.save([project / "data"]) == [LeftOut("data/huge", "too-large")]


def test_the_users_uncommitted_work_is_told_from_the_agents(project, checkpoints):
    project.write({"tests/test_cart.py": "the user's edit", "drafts/idea.md": "untracked"})
    checkpoints.begin()
    project.write({"cart.py": "the agent's experiment"})
    paths = ["cart.py", "tests/test_cart.py", "tests", "drafts/idea.md", "."]
    assert [checkpoints.had_uncommitted_work(project / path) for path in paths] == [False, True, True, True, True]


def test_two_checkpoints_at_once_agree(project, checkpoints):
    taken = []
    again = Checkpoints(checkpoints.folder.parent, project.root)
    threads = [threading.Thread(target=lambda each=each: taken.append(each.take())) for each in (checkpoints, again)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert taken[0] == taken[1]


def test_what_cannot_be_read_is_named(project, checkpoints):
    project.write({"locked.txt": "x", "vault/a": "x"})
    for path in ("locked.txt", "vault"):
        (project / path).chmod(0)
    if os.access(project / "locked.txt", os.R_OK, effective_ids=True):
        pytest.skip("this user can read every file")
    assert checkpoints.begin().left_out[1:] == (LeftOut("locked.txt", "unreadable"), LeftOut("vault/", "unreadable"))
