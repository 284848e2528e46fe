"""The real Claude Code, with the plugin loaded and a scripted model."""

import json
import shutil
import threading

import pytest

from host import API_ERROR, bash, call, say
from server import exits_0
from world import ROOT, wait_for

LOOP = '/belay-loop finish the work --check "echo still broken; test -e done"'


def once_the_server_is_up(world, reply):
    """A headless session does not wait long for its MCP servers."""
    wait_for(lambda: any((world.belay_dir / "run").glob("*.sock")))
    return reply


@pytest.mark.parametrize("flags", [["--strict"], ["--profile", "directory"]])
def test_the_plugin_validates(host, flags):
    done = host.claude("plugin", "validate", *flags, ROOT)
    assert done.returncode == 0, done.stdout


def test_an_agent_that_only_claims_success_is_held_until_the_check_passes(world, host):
    run = host.prompt(LOOP, [say("All done!"), say("Really done."), bash("touch done"), say("Fixed.")])
    assert "Objective: finish the work" in run.model.heard(0)
    assert "| still broken" in run.model.heard(1)
    assert "hold 2 of 25" in run.model.heard(2)
    assert len(run.model.turns) == 4
    assert "hold 1 of 25" in run.told
    assert "converged after 2 holds" in run.told
    assert world.belay("report", "--exit-status").returncode == 0


@pytest.mark.parametrize("server_flags", [[], ["--strict-mcp-config"]], ids=["server on", "server off"])
def test_a_push_does_not_happen_while_the_loop_is_armed_or_after_it_ends(world, host, remote, server_flags):
    push = bash("git push origin main")
    background = bash("touch done; sleep 2", run_in_background=True)
    script = [push, background, bash("sleep 0.3"), say("Done."), bash("git push origin HEAD"), say("Bye.")]
    run = host.prompt(LOOP, script, *server_flags)
    assert not remote()
    assert "queued as request 1" in run.model.heard(1)
    assert "task-notification" in run.model.heard(4)
    assert "queued as request 2" in run.model.heard(5)
    assert "1  git push origin main" in run.told


def test_a_push_happens_with_no_loop_and_belay_says_nothing(world, host, remote):
    run = host.prompt("push it", [call("Write", file_path="big", content="x" * 500_000), bash("git push origin main")])
    assert remote()
    assert run.told == ""
    assert "hook" not in run.model.heard(1)


def test_an_approved_push_happens_once_the_session_is_resumed(world, host, remote):
    push = "git push origin main"
    first = host.prompt(f"{LOOP} --max-holds 1", [bash(push)])
    assert "approved one run" in host.prompt("/belay-approve 1", [], "--resume", first.session).result
    second = host.prompt("/belay-resume", [bash(push), bash(push)], "--resume", first.session)
    assert remote()
    assert "queued as request 2" in second.model.heard(2)


@pytest.mark.parametrize("command", ["/belay-status", "/belay:belay-status"])
def test_status_answers_with_no_model_call(host, command):
    run = host.prompt(command)
    assert "no loop is armed" in run.result
    assert run.model.turns == []


def test_a_second_session_in_the_same_folder_is_never_held(world, host):
    bystanders = []

    def meanwhile():
        bystanders.append(host.prompt("hello", [say("hi")]))
        return say("Done.")

    run = host.prompt(LOOP, [meanwhile, bash("touch done")])
    assert (len(bystanders[0].model.turns), bystanders[0].told) == (1, "")
    assert "converged after 1 hold" in run.told


def test_an_agent_that_never_fixes_anything_is_let_go_at_the_bound(world, host):
    run = host.prompt(f"{LOOP} --max-holds 3")
    assert len(run.model.turns) == 4
    assert "exhausted, not done" in run.told
    assert world.state(run.session) == "exhausted"


def test_when_the_host_ends_the_turn_the_loop_stays_unmet_and_the_next_turn_picks_it_up(world, host):
    def busy_but_toolless(request):
        world.work()
        return say("Thinking.")

    first = host.prompt(LOOP, busy_but_toolless)
    status = world.status(first.session)
    assert status["goal"]["unmet"]
    assert 8 <= status["counters"]["continuations"] < 25
    second = host.prompt("go on", [say("Done."), bash("touch done")], "--resume", first.session)
    assert "Objective: finish the work" in json.dumps(second.model.turns[0]["messages"][-2:])
    assert "converged" in second.told


def test_after_an_api_error_the_loop_stays_unmet_and_the_next_turn_picks_it_up(world, host):
    first = host.prompt(LOOP, lambda request: API_ERROR, exit_code=1)
    assert world.status(first.session)["goal"]["unmet"]
    second = host.prompt("go on", [say("Done."), bash("touch done")], "--resume", first.session)
    assert "converged after 1 hold" in second.told


def test_the_clock_ends_a_turn_whose_agent_never_stops(world, host):
    run = host.prompt(f"{LOOP} --max-time 2s", lambda request: bash("sleep 0.5"), "--max-turns", "40")
    assert len(run.model.turns) < 10
    assert world.state(run.session) == "exhausted"


def test_claude_drafts_the_checks_and_cannot_then_disarm_the_loop(world, host):
    def tool(name, **arguments):
        return call(f"mcp__plugin_belay_belay__{name}", **arguments)

    script = [
        lambda: once_the_server_is_up(world, bash("sleep 3")),
        tool("belay_loop_create", objective="x", criteria=[exits_0("test -e done")]),
        tool("belay_loop_disarm", goal="finish-the-work"),
        say("Giving up."),
        bash("touch done"),
    ]
    run = host.prompt("/belay-loop finish the work", script)
    assert "No loop is armed yet" in run.model.heard(0)
    assert "queued as request 1" in run.model.heard(3)
    assert "finish-the-work converged after 1 hold" in run.told


def test_after_clear_the_server_arms_the_new_session(world, host):
    create = call("mcp__plugin_belay_belay__belay_loop_create", objective="x", criteria=[exits_0("test -e done")])
    script = [bash("sleep 3"), say("Hi."), create, say("Done."), bash("touch done")]
    run = host.prompt(["hello", "/clear", "arm a loop"], script)
    assert run.session != run.events[0]["session_id"]
    assert "x converged after 1 hold" in run.told


def test_after_clear_the_loop_is_taken_over_only_on_request(world, host):
    script = [bash("belay loop pause"), say("Paused."), say("Hi."), bash("touch done")]
    run = host.prompt([LOOP, "/clear", "hello", "/belay-resume"], script)
    assert "Objective: finish the work" not in json.dumps(run.model.turns[2]["messages"])
    assert "Objective: finish the work" in run.model.heard(3)
    assert "converged" in run.told


def test_the_model_cannot_run_a_slash_command(world, host):
    run = host.prompt(f"{LOOP} --max-holds 1", [call("Skill", skill="belay:belay-disarm")])
    assert "disable-model-invocation" in run.model.heard(1)
    assert world.state(run.session) == "exhausted"


class Crowd:
    """A main agent that follows a script, and subagents that each wait until the test lets them go."""

    def __init__(self, script):
        self.script, self.started, self.gates = script, [], {}

    def __call__(self, request):
        first = json.dumps(request["messages"][0])
        if "SUBTASK-" not in first:
            step = self.script.pop(0) if self.script else say("done")
            return step() if callable(step) else step
        name = first.split("SUBTASK-")[1].split("!")[0]
        self.started.append(name)
        self.gate(name, self.started.count(name)).wait(60)
        return say("finished")

    def gate(self, name, turn=1):
        return self.gates.setdefault((name, turn), threading.Event())

    def release_all(self):
        self.gate = lambda *turn: opened
        opened = threading.Event()
        for gate in (opened, *self.gates.values()):
            gate.set()
        return bash("touch done")


def spawn(name):
    return call("Agent", description="work", prompt=f"SUBTASK-{name}!", subagent_type="general-purpose")


def live(world):
    return world.json("status")["caps"]["subagents"]["live"]


def test_eight_agent_calls_in_one_message_start_six_and_a_slot_frees_when_one_ends(world, host):
    def one_ends():
        wait_for(lambda: len(crowd.started) == 6)
        crowd.gate(crowd.started[0]).set()
        wait_for(lambda: live(world) == 5)
        return spawn("late") + spawn("later")

    def finish():
        wait_for(lambda: len(crowd.started) == 7)
        return crowd.release_all()

    crowd = Crowd([[block for n in range(8) for block in spawn(n)], one_ends, finish])
    run = host.prompt(LOOP, crowd, BELAY_CAPS_HEADLESS="enforce")
    assert len([name for name in crowd.started if name.isdigit()]) == 6
    assert len(crowd.started) == 7
    assert [entry["answer"] for entry in world.json("log", "--policy", "caps")["entries"]].count("deny") == 3
    assert "converged" in run.told


def test_a_subagent_whose_stop_another_hook_blocked_still_counts(world, host):
    blocker = {"type": "command", "command": 'mkdir "$HOME/once" 2>/dev/null || exit 0; sleep 1; echo more >&2; exit 2'}
    world.write(world.claude_dir / "settings.json", {"hooks": {"SubagentStop": [{"hooks": [blocker]}]}})
    world.configure(max_parallel=1, caps_headless="enforce")

    def after_the_blocked_stop():
        crowd.gate("first").set()
        wait_for(lambda: crowd.started == ["first", "first"])
        transcript = next(world.claude_dir.rglob("agent-*.jsonl"))
        wait_for(lambda: "Stop hook feedback" in transcript.read_text())
        return spawn("second")

    crowd = Crowd([spawn("first"), after_the_blocked_stop, lambda: crowd.release_all()])
    host.prompt(LOOP, crowd)
    assert "second" not in crowd.started
    assert ("revive",) in world.sql("SELECT kind FROM cap_events")


def test_waiting_for_a_background_subagent_spends_no_hold(world, host):
    def wait():
        threading.Timer(1.5, lambda: (world.write("done", ""), crowd.release_all())).start()
        return say("Waiting.")

    crowd = Crowd([spawn("helper"), wait])
    assert "converged after 0 holds" in host.prompt(LOOP, crowd).told


def test_a_missing_entry_script_blocks_nothing(world, host):
    broken = world.root / "plugin"
    for folder in (".claude-plugin", "hooks", "commands"):
        shutil.copytree(ROOT / folder, broken / folder, ignore=shutil.ignore_patterns("entry"))
    host.prompt("work", [bash("touch done")], plugin=broken)
    assert (world.project / "done").exists()
