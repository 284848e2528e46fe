"""A check runs as the agent's own commands do, and a viewer hides nothing."""

import shutil
import signal
import time
from pathlib import Path

import pytest

from world import SESSION, wait_for

SUITE = "seq 20000; echo summary >&2; test -e fixed\n"
PROGRAM = """
from pathlib import Path
from belay.checks.runner import Runner
from belay.checks.schema import command_criterion, parse_checks
[check] = parse_checks([command_criterion({command!r}, timeout_s={timeout_s})])
print(Runner(cwd=Path.cwd(), env={{}}, log_dir=Path("logs"), deadline_s=100).run(check).outcome)
"""


@pytest.mark.parametrize(
    "command",
    [
        "sh suite &>/dev/null",
        "sh suite | tail -5",
        "sh suite 2>&1 | head -1",
        "sh suite |& tail -20 | head -3",
        "sh suite | tee out.txt",
        "sh suite | head -1 > out.txt",
        "cd . && sh suite 2>&1 | tail -3 2>&1 && true",
        "(cd . && sh suite | cat)",
        "{ sh suite | tail -1; } | sed -n 1p",
        "true | sh suite | tail # a comment",
        "echo suite | while read name; do sh $name; done | tail",
        "yes | sh suite | head -1",
        "set -euo pipefail; sh suite | head -1",
        "if sh suite | tail; then true; else false; fi",
        "[[ -e suite ]] && source ./suite",
    ],
)
def test_a_check_fails_while_its_tests_fail_and_passes_when_they_pass(world, run, command):
    world.write("suite", SUITE)
    assert run(command).detail == "exited 1"
    world.write("fixed", "")
    assert run(command).passed


@pytest.mark.parametrize(
    ("command", "passes"),
    [
        ("yes | head -c 99", True),
        ("sh -c yes | head -1", True),
        ("(while echo tick; do sleep 0.1; done) | head -1", True),
        ("(echo ok; false) | grep ok", True),
        ("(echo ok; false) | grep ok | tail", True),
        ("echo no | grep ok | tail", False),
        ("false | wc -l", True),
        ("! false | tail", True),
        ('test "$(seq 5 | tail -1)" = 5', True),
        ("seq 5 | tail -1 > last; test $(cat last) = 5", True),
        ("(seq 5 | tail -1) | grep -qx 4", False),
        ("echo 'a | tail' | grep -q tail", True),
        ("cat <<END | tail -1\nx\nEND", True),
    ],
)
def test_other_pipes_keep_their_meaning(run, command, passes):
    assert run(command).passed == passes


def test_belay_reads_what_a_viewer_would_have_cut(run):
    assert run("(echo '3 passed in 0.1s'; seq 9) | tail -1").tally.passed == 3
    assert run("seq 5 | tail -1", "output", value=5).passed


def test_the_last_line_of_standard_output_with_a_number_is_kept(run_all):
    asked, other = run_all(
        "(echo 1; echo 'took 2.5 s'; echo end; echo 9) | head -3; echo 7 >&2", "echo 1", numbers={"c1"}
    )
    assert (asked.number_line, other.number_line) == ("took 2.5 s", None)


def test_a_check_gets_the_session_s_variables_and_the_project_s(world, run_all):
    scripts = world.claude_dir / "session-env" / SESSION
    world.write(scripts / "sessionstart-hook-2.sh", 'echo noise; export DATABASE_URL=first PATH="$PWD/tools:$PATH"')
    world.write(scripts / "sessionstart-hook-10.sh", 'set -eu; export DATABASE_URL="$DATABASE_URL\nsecond"; exit 1')
    world.write("tools/show", '#!/bin/sh\necho "$DATABASE_URL,$MODE"; false').chmod(0o755)
    [result] = run_all("show", session_id=SESSION, extra_env=[("MODE", "$$5 ${LANG}")])
    assert result.excerpt == "first\nsecond,$5 C.UTF-8"
    assert run_all("show", session_id="another")[0].outcome == "cannot-start"


def test_secrets_are_masked_in_the_result_and_the_log(world, run_all, monkeypatch):
    monkeypatch.setenv("STRIPE_KEY", "plain-looking-1")
    monkeypatch.setenv("DATABASE_URL", "postgres://shop:plain-looking-2@db/shop")
    monkeypatch.setenv("KEY_FILE", "/etc/shop")
    world.write(".env", "API_TOKEN='plain-looking-3'\n")
    report = 'echo "FAILED a.py::test[$STRIPE_KEY]"; echo 1 failed in 1s'
    [result] = run_all(f"echo $DATABASE_URL $KEY_FILE; cat .env; {report}; false")
    assert "plain-looking" not in str(result) + Path(result.log).read_text()
    assert "postgres://shop:***@db/shop /etc/shop" in result.excerpt


@pytest.mark.skipif(not (shutil.which("setsid") and shutil.which("timeout")), reason="needs setsid and timeout")
@pytest.mark.parametrize("start", ["timeout 600", "setsid", "env -i timeout 600"])
def test_a_server_that_left_the_check_s_group_is_ended_too(run, all_ended, start):
    assert run(f"{start} sh -c 'echo $$ > pids; exec sleep 600' & until test -s pids; do sleep 0.01; done").passed
    assert all_ended()


@pytest.mark.skipif(not shutil.which("setsid"), reason="needs setsid")
def test_a_daemon_is_ended_when_belay_is_killed(world, python, all_ended):
    command = "setsid sh -c 'echo $$ > pids; touch ready; exec sleep 600' & sleep 600"
    with python(PROGRAM.format(command=command, timeout_s=600)) as belay:
        wait_for((world.project / "ready").exists)
        belay.kill()
    assert all_ended()


def test_time_spent_suspended_does_not_count(world, python):
    command = "touch ready; until test -e resumed; do sleep 0.05; done; sleep 0.3"
    with python(PROGRAM.format(command=command, timeout_s=3)) as belay:
        wait_for((world.project / "ready").exists)
        belay.send_signal(signal.SIGSTOP)
        time.sleep(3.2)
        belay.send_signal(signal.SIGCONT)
        world.write("resumed", "")
        assert belay.communicate()[0] == "passed\n"
