import os
import resource
import shutil
import signal
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from belay.checks.runner import Cancelled, capture_env

STUBBORN = "trap '' TERM INT HUP; sleep 600 & echo $$ $! > pids; touch ready; sleep 600"
PROGRAM = """
import resource, signal, sys
from pathlib import Path
from belay.checks.runner import Runner
from belay.checks.schema import command_criterion, parse_checks
signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
{before}
checks = parse_checks([command_criterion({command!r})])
result = Runner(cwd=Path.cwd(), env={{}}, log_dir=Path("logs"), deadline_s=100).run(checks[0])
print({show})
"""


def program(command, show="result", before=""):
    return PROGRAM.format(command=command, show=show, before=before)


def test_checks_run_in_order_and_each_is_reported(run_all):
    events = []
    first, second = run_all(
        "touch built",
        "test -f built && echo out && echo err >&2 && echo more; exit 3",
        progress=lambda check, result: events.append((check.id, result and result.outcome)),
    )
    assert first.passed
    assert (second.passed, second.detail, second.excerpt) == (False, "exited 3", "out\nerr\nmore")
    assert events == [("c1", None), ("c1", "passed"), ("c2", None), ("c2", "failed")]


def test_a_check_reads_an_empty_stdin_in_its_own_folder(world, run):
    world.write("api/marker", "")
    assert run('test -z "$(cat)" && test -f marker', cwd="api").passed


def test_a_timeout_kills_a_check_that_forks_and_ignores_signals(run, all_ended):
    result = run(f"echo so far; {STUBBORN}", timeoutMs=500)
    assert (result.outcome, result.detail, result.excerpt) == ("timeout", "timed out after 0.5s", "so far")
    assert all_ended()


@pytest.mark.skipif(not (shutil.which("pkill") and shutil.which("timeout")), reason="needs pkill and timeout")
def test_a_timeout_also_kills_a_child_in_a_group_of_its_own(run, all_ended):
    assert run("timeout 600 sh -c 'echo $$ > pids; exec sleep 600'; true", timeoutMs=500).outcome == "timeout"
    assert all_ended()


def test_a_background_child_neither_delays_the_result_nor_survives(run, all_ended):
    assert run("sleep 600 & echo $! > pids").passed
    assert all_ended()


def test_a_check_that_closes_its_output_is_still_waited_for(run):
    assert run("exec >&- 2>&-; sleep 0.1; exit 4").detail == "exited 4"


def test_all_checks_share_one_deadline(world, run_all):
    slow, late = run_all("sleep 600", "touch ran", deadline_s=0.3)
    assert (slow.outcome, late.outcome) == ("timeout", "timeout")
    assert "time for all checks ran out" in slow.detail
    assert "did not run" in late.detail
    assert not (world.project / "ran").exists()


def test_cancelling_from_another_thread_kills_the_check(world, run_all, all_ended):
    with ThreadPoolExecutor() as pool, pytest.raises(Cancelled):
        pool.submit(run_all, STUBBORN, "touch ran", cancelled=(world.project / "ready").exists).result()
    assert all_ended()
    assert not (world.project / "ran").exists()


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_the_check_dies_with_belay(world, python, eventually, all_ended, sent):
    with python(program(STUBBORN)) as belay:
        assert eventually((world.project / "ready").exists)
        belay.send_signal(sent)
    assert all_ended()


def test_a_run_leaves_no_file_open(run):
    before = len(os.listdir("/dev/fd"))
    assert run("echo 1", "output", value=1).passed
    assert not run("true", cwd="gone").passed
    assert len(os.listdir("/dev/fd")) <= before


def test_a_gigabyte_of_output_passes_in_little_memory_and_a_small_log(world, run):
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    result = run("echo first; head -c 1000000000 /dev/zero; echo last")
    log = Path(result.log).read_bytes()
    assert result.passed
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < 2 * before
    assert (log[:6], log[-5:]) == (b"first\n", b"last\n")
    assert b"left out" in log
    assert len(log) < 3 << 20


def test_too_much_output_fails_only_an_assertion_that_reads_it(run):
    flood = "head -c 17000000 /dev/zero; echo warned >&2"
    assert "over 16 MiB" in run(flood, "output", "exists").detail
    assert run(flood, "stderr", "contains", "warned").passed


def test_binary_output_gives_a_clean_excerpt(world, run):
    world.write("blob", bytes(range(256)) * 999)
    excerpt = run("cat blob; false").excerpt
    assert 0 < len(excerpt.encode()) <= 1600
    assert excerpt.replace("\n", "").replace("\t", "").isprintable()


def test_logs_are_private_and_hold_only_the_last_run(run):
    run("echo a much longer line")
    log = Path(run("echo short").log)
    assert log.read_text() == "short\n"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (log, log.parent)] == [0o600, 0o700]


def test_a_log_that_cannot_be_written_changes_nothing_else(world, run_all, python):
    good, bad = run_all("true", "echo why; false", log_dir=world.write("a-file", "") / "logs")
    assert (good.passed, good.log, bad.excerpt) == (True, None, "why")
    full_disk = "resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))"
    assert python(program("seq 999", "result.passed, result.log", full_disk)).communicate()[0] == "True None\n"


def test_an_exit_code_check_loads_no_heavy_library(python):
    heavy = "{'jmespath', 'regex', 'mcp', 'http.client', 'dataclasses'} & set(sys.modules)"
    assert python(program("echo no; false", heavy)).communicate()[0] == "set()\n"


def test_checks_keep_the_toolchain_that_they_were_armed_with(world, run_all, monkeypatch):
    world.write("tools/lint", '#!/bin/sh\ntest -z "$VIRTUAL_ENV" && test "$TOKEN" = new').chmod(0o755)
    path = f"{world.project}/tools:/usr/bin:/bin"
    armed = capture_env({"PATH": path, "TOKEN": "old", "CARGO_REGISTRY_TOKEN": "t", "CONDA_TOKEN": "t"})
    monkeypatch.setenv("VIRTUAL_ENV", "/elsewhere")
    monkeypatch.setenv("TOKEN", "new")
    assert armed == {"PATH": path}
    assert run_all("lint", env=armed)[0].passed


@pytest.mark.parametrize(
    ("command", "missing"),
    [
        ("pytets -q", "pytets"),
        ("pytets -q | tail", "pytets"),
        ("pytets -q 2>&1 | tail -5", "pytets"),
        ("cd . && CI=1 pytets; true", "pytets"),
        ("env CI=1 pytets", "pytets"),
        ("./tets.sh", "./tets.sh"),
        ("./plain.txt", "./plain.txt"),
        ("pytets || pytets2", "pytets"),
        ("pytets || true", None),
        ("echo 'user: not found'; exit 1", None),
        ("sh suite.sh", None),
        ("cat absent.txt", None),
        ("cat < absent.txt", None),
        ("exit 127", None),
    ],
)
def test_only_a_mistyped_command_cannot_start(world, run_all, command, missing):
    world.write("plain.txt", "")
    world.write("suite.sh", "helper-to-be-written")
    [result] = run_all(command)
    assert result.detail.startswith(f"{missing}: not ") == bool(missing)
    assert (result.outcome == "cannot-start") == bool(missing)


def test_a_missing_folder_cannot_start(world, run_all):
    [result] = run_all("true", cwd=world.root / "gone")
    assert result.outcome == "cannot-start"
    assert "gone: No such file" in result.detail
