"""The way from Claude Code to the dispatcher: the idle exit, the relay and the fallback."""

import json
import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from server import Server
from world import OTHER_SESSION, ROOT, SAMPLES, SESSION, Reply, wait_for

HOOKS = json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"]
EVENTS = [hook["args"][-1] for groups in HOOKS.values() for group in groups for hook in group["hooks"]]
EVERY_TURN = sorted(set(EVENTS) - {"session-start", "wake-fork", "user-prompt-expansion"})


@pytest.fixture
def broken_python(world):
    """An interpreter that notes each start and fails as Python does when its script is missing."""
    python = world.write("../python", '#!/bin/sh\necho >> "$HOME/starts"\nexit 2\n')
    python.chmod(0o755)
    return {"BELAY_PYTHON": python}


def push(world, **env):
    payload = world.payload("pre-tool-use", tool_name="Bash", tool_input={"command": "git push"})
    return world.run(ROOT / "hooks/entry", "pre-tool-use", stdin=json.dumps(payload), **world.hook_env() | env)


def test_an_idle_session_starts_no_python_whatever_other_sessions_do(world, broken_python):
    world.configure(max_continuations=5)
    world.hook("session-start", source="startup")
    world.arm(session=OTHER_SESSION)
    (world.root / "project-two").mkdir()
    world.arm("--cwd", "../project-two", session=None)
    world.write(world.home / ".keyoku/focus.json", {"goalId": "goal_1", "sessionId": OTHER_SESSION})
    assert [world.hook(event, env=broken_python) for event in EVERY_TURN] == [{}] * len(EVERY_TURN)
    assert not (world.home / "starts").exists()


def test_the_hosts_real_payloads_get_no_answer_when_idle(world):
    for line in (SAMPLES / "claude-code/hook-payloads.jsonl").read_text().splitlines():
        event = re.sub("(?<!^)(?=[A-Z])", "-", json.loads(line)["hook_event_name"]).lower()
        done = world.belay("hook", event, stdin=line)
        assert (done.returncode, done.stderr) == (0, "")
        assert bool(done.stdout) == (event == "user-prompt-expansion")
    assert not (world.belay_dir / "errors.log").exists()


def test_a_broken_runtime_stops_tools_while_a_keyoku_goal_is_pinned_to_the_session(world, broken_python):
    world.write(world.home / ".keyoku/focus.json", {"goalId": "goal_1", "sessionId": SESSION})
    assert push(world, **broken_python).returncode == 2
    world.write(world.home / ".keyoku/paused", "")
    assert push(world, **broken_python).returncode == 0


def test_a_broken_runtime_stops_tools_only_while_a_loop_is_armed(world, broken_python):
    world.configure(caps_scope="always")
    assert push(world, **broken_python).returncode == 0
    world.arm()
    stopped = push(world, **broken_python)
    assert stopped.returncode == 2
    assert "belay doctor" in stopped.stderr


@pytest.mark.parametrize("payload", ["", "{", "[]"])
def test_an_unreadable_payload_stops_the_call_and_releases_the_stop(world, payload):
    def fire(event):
        return Reply(json.loads(world.belay("hook", event, stdin=payload, **world.hook_env()).stdout or "{}"))

    assert fire("pre-tool-use").silent
    world.arm()
    assert fire("pre-tool-use").decision == "deny"
    assert "not verified" in fire("stop").told


@pytest.mark.parametrize("event", ["pre-tool-use", "stop", "session-start", "user-prompt-expansion"])
def test_hooks_import_no_heavy_library(world, event):
    world.arm()
    payload = world.payload(event, tool_name="Bash", tool_input={"command": "git push"}, command_name="belay-status")
    python = world.write("../python", f'#!/bin/sh\nexec "{world.env["BELAY_PYTHON"]}" -X importtime "$@"\n')
    python.chmod(0o755)
    done = world.belay("hook", event, stdin=json.dumps(payload), BELAY_PYTHON=python)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout
    assert "sqlite3" in imported
    assert not imported & {"mcp", "pydantic", "click", "rich"}


def test_the_running_server_answers_for_the_hook(world, server):
    world.arm(check="ps -o ppid= -p $$ > ../parent; false")
    assert world.stop().context
    assert int((world.root / "parent").read_text()) == server.process.pid


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_frozen_server_lets_no_push_through(world, server, fate):
    world.arm()
    server.process.send_signal(fate)
    assert server.socket.exists()
    assert world.bash("git push").decision == "ask"
    assert world.bash("ls").silent


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_server_lost_in_mid_check_costs_exactly_one_hold(world, server, fate):
    world.arm(check="rm slow 2>/dev/null && sleep 2; false")
    slow = world.write("slow", "")
    with ThreadPoolExecutor() as pool:
        stop = pool.submit(world.stop)
        wait_for(lambda: not slow.exists())
        server.process.send_signal(fate)
        assert "hold 1 of" in stop.result().context
    server.process.send_signal(signal.SIGCONT)
    assert "hold 2 of" in world.stop().context


def test_the_relay_works_from_a_belay_folder_with_a_very_long_path(world):
    world.env["BELAY_DIR"] = str(world.home / ("long " * 40) / "belay")
    with Server(world) as server:
        world.arm(check="ps -o ppid= -p $$ > ../parent; false")
        world.stop()
        assert int((world.root / "parent").read_text()) == server.process.pid


def test_a_checkout_with_spaces_in_its_path_works_in_an_ascii_locale(world, server):
    moved = world.root / "moved checkout é"
    for folder in ("bin", "hooks", "installer", "src"):
        shutil.copytree(ROOT / folder, moved / folder)
    world.arm(check="echo 'naïve ✗'; false")
    server.process.kill()
    env = world.hook_env() | {"LANG": "C", "LC_ALL": "POSIX"}
    done = world.run(moved / "hooks/entry", "stop", stdin=json.dumps(world.payload("stop")), **env)
    assert "| naïve ✗" in Reply(json.loads(done.stdout)).context


def test_installed_twice_it_checks_counts_and_speaks_once(world):
    def both(event, **fields):
        fields["prompt_id"] = "the same event"
        routes = [{}, {"CLAUDE_PLUGIN_ROOT": ROOT}]
        with ThreadPoolExecutor() as pool:
            return [Reply(raw) for raw in pool.map(lambda env: world.hook(event, SESSION, env, **fields), routes)]

    world.configure(max_parallel=1)
    typed = {"command_name": "belay:belay-loop", "command_args": "x --check 'echo >> ../runs; false'"}
    for event, fields in [
        ("user-prompt-expansion", typed),
        ("stop", {}),
        ("stop", {}),
        ("pre-tool-use", {"tool_name": "Agent", "tool_use_id": "call-1"}),
    ]:
        assert sorted(reply.silent for reply in both(event, **fields)) == [False, True]
    assert (world.root / "runs").read_text() == "\n" * 3
    status = world.status()
    assert (status["counters"]["continuations"], status["caps"]["subagents"]["live"]) == (2, 1)


def test_every_command_file_is_answered_and_out_of_the_models_reach(world):
    files = list((ROOT / "commands").glob("*.md"))
    assert files
    for file in files:
        assert f"name: {file.stem}\n" in file.read_text()
        assert "disable-model-invocation: true\n" in file.read_text()
        assert "allowed-tools" not in file.read_text()
        reply = world.type(f"/belay:{file.stem}" + " --dry-run" * (file.stem == "belay-setup"))
        assert reply.halted
        assert "unexpected" not in reply.told
    assert world.type("/belay-of-someone-else").silent
