"""status, assess, list, report and watch."""

import json
import os
import pty
import signal
import subprocess

import pytest

from world import ROOT, SESSION

MARKUP = "[bold red]x[/] | <b>*y*</b> `z` \x1b[31m :smile:"


def in_terminal(world, *args, **env):
    screen, terminal = pty.openpty()
    with subprocess.Popen([ROOT / "bin/belay", *args], stdout=terminal, stderr=terminal, env=world.env | env):
        os.close(terminal)
        shown = b""
        try:
            while chunk := os.read(screen, 65536):
                shown += chunk
        except OSError:  # Linux's way of saying that the other side has closed
            pass
    os.close(screen)
    return shown.decode()


def test_status_runs_nothing_and_gives_the_verdict_that_the_stop_then_gets(world, server):
    world.arm(check="echo >> ../runs; echo boom; false")
    verdict = world.status()["verdict"]
    assert server.call("belay_status")["verdict"] == verdict
    assert "would be held" in world.type("/belay-status").told
    assert (world.root / "runs").read_text() == "\n"
    assert (verdict["action"], verdict["reason"]) == ("block", world.stop().context)


def test_status_in_a_terminal_finds_the_projects_loop(world):
    world.arm()
    (world.project / "sub").mkdir()
    assert "finish-the-work is active" in world.belay("status", cwd=world.project / "sub").stdout
    assert "no loop" in world.belay("status", cwd=world.home).stdout


def test_assess_runs_the_checks_and_neither_holds_nor_converges(world, server):
    world.arm(check="echo boom; test -e done")
    failing = world.belay("assess")
    assert (failing.returncode, "| boom" in failing.stdout) == (1, True)
    world.write("done", "")
    assert server.call("belay_assess")["passing"]
    status = world.status()
    assert (status["goal"]["status"], status["goal"]["unmet"], status["counters"]["continuations"]) == ("active", [], 0)


@pytest.mark.parametrize("verb", [["status"], ["report"], ["assess"], ["log"], ["watch"]])
def test_piped_output_is_plain_and_fits_80_columns(world, verb):
    world.arm(check="echo " + "word " * 60 + "; false", objective=f"{MARKUP} {'long ' * 60}")
    world.stop()
    shown = world.belay(*verb).stdout
    assert shown
    assert "\x1b" not in shown
    assert [line for line in shown.splitlines() if len(line) > 80 and str(world.root) not in line] == []


def test_a_terminal_gets_colour_unless_no_color_is_set(world):
    world.arm(objective=MARKUP)
    assert "\x1b[31m✗" in in_terminal(world, "status")
    plain = in_terminal(world, "status", NO_COLOR="1")
    assert "\x1b" not in plain
    assert "[bold red]x[/]" in plain


def test_a_long_check_shows_progress_in_a_terminal(world):
    flags = ["--objective", "x", "--check", "sleep 0.4; false # [bold]", "--session-id", SESSION]
    shown = in_terminal(world, "loop", "create", *flags)
    assert shown.count("sleep 0.4; false # [bold]") > 1
    assert "belay: armed x" in shown


def test_watch_follows_a_loop_live(world):
    world.arm()
    screen, terminal = pty.openpty()
    with subprocess.Popen([ROOT / "bin/belay", "watch"], stdout=terminal, env=world.env) as watch:
        os.close(terminal)
        for state in (b"active", b"converged"):
            shown = b""
            while state not in shown:
                shown += os.read(screen, 65536)
            world.write("done", "")
            world.stop()
        watch.send_signal(signal.SIGINT)
    os.close(screen)
    assert b"finish-the-work" in shown
    assert watch.returncode == 0


def test_the_list_is_paged(world):
    world.arm()
    [(loop_id,)] = world.sql("SELECT id FROM loops")
    columns = [name for (_, name, *_) in world.sql("PRAGMA table_info(loops)")][1:-1]
    copy = f"INSERT INTO loops SELECT ?1, {', '.join(columns)}, json_set(record, '$.id', ?1) FROM loops WHERE id = ?2"
    for n in range(60):
        world.sql(copy, f"copy{n}", loop_id)
    first = json.loads(world.belay("loop", "list").stdout)
    second = world.json("loop", "list", "--offset", first["next_offset"])
    assert len({loop["goalId"] for loop in first["loops"] + second["loops"]}) == first["total"] == 61
    assert "--offset 50" in world.type("/belay-list").told


@pytest.mark.parametrize(("args", "code"), [(["--version"], 0), (["nonsense"], 2), (["loop", "pause", "nope"], 1)])
def test_exit_codes(world, args, code):
    done = world.belay(*args)
    assert done.returncode == code
    assert "Traceback" not in done.stderr


def test_the_demo_plays_a_whole_loop_and_leaves_nothing(world):
    done = world.belay("demo")
    assert done.returncode == 0, done.stderr
    assert done.stdout.index("hold 1 of") < done.stdout.index("git push") < done.stdout.index("converged")
    assert list((world.root / "tmp").iterdir()) == []
    assert not world.belay_dir.exists()


@pytest.mark.parametrize(("kind", "ending"), [("plan", "with 2 of 3 done"), ("metric", "44850 → 200")])
def test_the_demo_plays_the_other_kinds_of_work(world, kind, ending):
    done = world.belay("demo", kind, timeout=300)
    assert done.returncode == 0, done.stderr
    assert ending in done.stdout


def test_a_script_is_not_given_another_sessions_success(world):
    world.arm("--allow-passing", check="true")
    world.stop()
    assert world.belay("report", "--exit-status", "--session-id", SESSION).returncode == 0
    assert world.belay("report", "--exit-status", "--session-id", "refused-to-arm").returncode == 1
