"""The project's own files come back from a swap, whatever happens during it."""

import errno
import itertools
import os
import shutil
import signal
import stat
import sys
from contextlib import nullcontext, suppress

import pytest

from belay.base.errors import BelayError
from belay.protect import swap
from belay.protect.swap import journal, moves, standby
from belay.protect.swap.journal import StandIn
from world import ROOT, wait_for

FILE = stat.S_IFREG | 0o644
PLAN = {
    "tests/test_a.py": StandIn(b"armed a", FILE),
    "gone/deep/test_b.py": StandIn(b"armed b", FILE),
    "conftest.py": None,
    "now_a_folder": StandIn(b"armed file", FILE),
    "now_a_folder/inner": None,
    "now_a_link/test_c.py": StandIn(b"armed c", FILE),
    "link": StandIn(b"tests", stat.S_IFLNK | 0o777),
}


def contents(root):
    def content(path):
        return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    return {str(path.relative_to(root)): (content(path), path.lstat().st_mode) for path in root.rglob("*")}


@pytest.fixture
def project(world):
    for name in ("tests/test_a.py", "conftest.py", "now_a_folder/inner", "elsewhere/test_c.py", "link"):
        world.write(name, f"the agent's {name}").chmod(0o750)
    (world.project / "now_a_link").symlink_to("elsewhere")
    return world.project


@pytest.fixture
def kept(world):
    return world.root / "kept"


@pytest.fixture(params=["one disk", "two disks"])
def quick_disks(request, world, monkeypatch):
    """Leave out the waits, and with two disks refuse to rename a file into the project or out of it."""
    monkeypatch.setattr(journal, "_outlast", lambda paths: None)
    monkeypatch.setattr(moves, "sync", lambda path: None)
    monkeypatch.setattr(standby, "standing_by", lambda folder: nullcontext())
    rename = os.rename

    def rename_on_one_disk(source, target):
        if source.is_relative_to(world.project) != target.is_relative_to(world.project):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(source, target)

    if request.param == "two disks":
        monkeypatch.setattr(os, "rename", rename_on_one_disk)


def interrupt(patch, step, fault):
    """Call *fault* before the change to the disk that has this number. Return a counter of the changes."""
    count = itertools.count()

    def counted(real):
        def call(*args, **options):
            if next(count) == step:
                fault()
            return real(*args, **options)

        return call

    for name in ("rename", "replace", "link", "unlink", "mkdir", "rmdir", "symlink", "chmod", "utime"):
        patch.setattr(os, name, counted(getattr(os, name)))
    return count


def test_stand_ins_are_there_for_the_block_and_no_longer(project, kept):
    before = contents(project)
    with swap.swapped(project, PLAN, keep_in=kept):
        assert swap.is_swapped(project)
        assert (project / "link/test_a.py").read_text() == "armed a"
        assert (project / "now_a_link/test_c.py").read_text() == "armed c"
        assert (project / "elsewhere/test_c.py").read_text() == "the agent's elsewhere/test_c.py"
        assert not (project / "conftest.py").exists()
    assert contents(project) == before
    assert not swap.is_swapped(project)
    assert not kept.exists()


def test_dying_at_any_step_loses_nothing(project, kept, quick_disks):
    before = contents(project)
    for step in itertools.count():
        if not (child := os.fork()):
            try:
                interrupt(pytest.MonkeyPatch(), step, lambda: os._exit(9))
                with swap.swapped(project, PLAN, keep_in=kept):
                    pass
                os._exit(0)
            finally:
                os._exit(1)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        swap.recover()
        assert contents(project) == before, step
        assert not kept.exists()
        if code != 9:
            break
    assert code == 0
    assert step > 50


def test_a_full_disk_at_any_step_loses_nothing(project, kept, quick_disks):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(project)
    for step in itertools.count():
        with pytest.MonkeyPatch.context() as patch, suppress(BelayError, OSError):
            count = interrupt(patch, step, full)
            with swap.swapped(project, PLAN, keep_in=kept):
                pass
        swap.recover()
        left = contents(project)
        assert {path: left[path] for path in before} == before, step
        if next(count) <= step:
            break
        shutil.rmtree(project / "gone", ignore_errors=True)  # an empty folder stays if removing it was what failed
    assert step > 50


@pytest.mark.parametrize("name", ["tests/test_a.py", "conftest.py", "gone/deep/test_b.py"])
def test_a_save_at_any_step_is_in_place_or_kept(project, kept, quick_disks, name):
    path = project / name
    for step in itertools.count():
        saved = []

        def save(text=f"the user's, at step {step}", saved=saved):
            with suppress(FileNotFoundError):
                path.write_text(text)
                saved.append(text)

        with pytest.MonkeyPatch.context() as patch, suppress(BelayError):
            count = interrupt(patch, step, save)
            with swap.swapped(project, PLAN, keep_in=kept):
                pass
        found = [file.read_text() for file in (path, *kept.glob(f"*/{name}")) if file.is_file()]
        assert set(saved) <= set(found), step
        if next(count) <= step:
            break
        shutil.rmtree(project / "gone", ignore_errors=True)


def test_the_agents_file_comes_back_over_a_save_which_is_kept(project, kept):
    with swap.swapped(project, PLAN, keep_in=kept):
        (project / "tests/test_a.py").write_text("the user's")
    assert (project / "tests/test_a.py").read_text() == "the agent's tests/test_a.py"
    assert [path.read_text() for path in kept.glob("*/tests/test_a.py")] == ["the user's"]


def test_a_sigkill_is_undone_with_no_further_command(world, project, kept):
    before = contents(project)
    code = (
        "import pathlib, sys; from belay.protect import swap; from belay.protect.swap.journal import StandIn\n"
        f"with swap.swapped(pathlib.Path.cwd(), {PLAN!r}, keep_in=pathlib.Path({str(kept)!r})):\n"
        "    print(flush=True); sys.stdin.read()"
    )
    with world.start(sys.executable, "-c", code, PYTHONPATH=ROOT / "src") as process:
        process.stdout.readline()
        assert contents(project) != before
        process.send_signal(signal.SIGKILL)
        process.wait()
    wait_for(lambda: not swap.is_swapped(project))
    assert contents(project) == before


def test_a_live_swap_is_left_alone_and_other_runs_wait_for_it(world, project, kept):
    def give_up():
        raise TimeoutError

    world.git("init", "-q")
    with swap.swapped(project, PLAN, keep_in=kept):
        swap.recover()
        assert (project / "tests/test_a.py").read_text() == "armed a"
        with pytest.raises(TimeoutError), swap.unswapped(project / "tests", waiting=give_up):
            pass
    with swap.unswapped(project), pytest.raises(TimeoutError):
        swap.swapped(project, PLAN, keep_in=kept, waiting=give_up).__enter__()


def test_a_cache_that_goes_by_size_and_time_sees_both_changes(world, kept):
    def imported():
        return world.run(sys.executable, "-c", "import limit; print(limit.N)").stdout.strip()

    world.write("limit.py", "N = 1")
    assert imported() == "1"
    with swap.swapped(world.project, {"limit.py": StandIn(b"N = 2", FILE)}, keep_in=kept):
        assert imported() == "2"
    assert imported() == "1"


def test_files_of_a_project_that_moved_meanwhile_are_kept(world, project, kept):
    with pytest.raises(BelayError, match="was moved or deleted"), swap.swapped(project, PLAN, keep_in=kept):
        project.rename(world.root / "moved")
    assert [path.read_text() for path in kept.glob("*/conftest.py")] == ["the agent's conftest.py"]
    swap.recover()
