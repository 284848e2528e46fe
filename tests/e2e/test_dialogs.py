"""No dialog waits for ever, and the user and the agent can both get a word in."""

import json
import threading

import pytest

from host import bash, call, say
from world import wait_for

LOOP = '/belay-loop finish the work --check "test -e done"'


def finish(world):
    return lambda: world.write("done", "") and say("Fixed.")


def test_with_nobody_there_plan_mode_and_the_hosts_dialog_are_turned_back(world, host):
    terminal = host.terminal([call("EnterPlanMode"), bash("mkdir made"), finish(world)], mode="default")
    terminal.type(f"{LOOP} --unattended")
    terminal.shows("converged")
    assert "nobody" in terminal.model.heard(1)
    assert "nobody" in terminal.model.heard(2)
    assert not (world.project / "made").exists()
    report = world.belay("report").stdout
    assert "mkdir made" in report
    assert "plan mode" in report


def test_the_gates_dialog_is_queued_when_nobody_answers_and_can_be_approved(world, host, remote):
    world.configure(ask_timeout_s=2)
    push = "git push origin main"
    script = [bash(push), finish(world), bash(push), say("Pushed.")]
    terminal = host.terminal(script, "--allowedTools", "Bash(git push *)", mode="default")
    terminal.type(LOOP)
    terminal.shows("converged")
    assert "queued as request 1" in terminal.model.heard(1)
    assert not remote()
    assert world.belay("approve", "1").returncode == 0


def test_a_dialog_that_the_user_answers_leaves_nothing_behind(world, host):
    def after_the_hook_has_gone():
        wait_for(lambda: (world.project / "made").exists())
        return finish(world)()

    world.configure(ask_timeout_s=60)
    terminal = host.terminal([bash("mkdir made"), after_the_hook_has_gone], mode="default")
    terminal.type(LOOP)
    terminal.shows("Do you want to proceed?")
    terminal.until(lambda: terminal.press("Enter") or (world.project / "made").exists())
    terminal.shows("converged")
    assert "mkdir made" not in world.belay("report").stdout


@pytest.mark.parametrize("mode", ["default", "acceptEdits", "dontAsk"])
def test_the_agent_can_pause_in_every_mode(world, host, mode):
    run = host.prompt(LOOP, [bash('belay loop pause --question "Which database?"'), say("Asked.")], mode=mode)
    assert len(run.model.turns) == 2
    assert "Which database?" in world.belay("report").stdout


def test_a_question_is_announced_and_its_answer_resumes_the_loop(world, host):
    def ask():
        wait_for(lambda: any((world.belay_dir / "run").glob("*.sock")), 120)
        terminal.until(lambda: terminal.model.turns)
        return bash("sleep 2")

    heard = world.home / "heard"
    world.configure(notify_command='cat >> "$HOME/heard"')
    pause = call("mcp__plugin_belay_belay__belay_loop_pause", question="Which database?")
    terminal = host.terminal([ask, pause, say("Asked."), say("Done."), finish(world)], mode="dontAsk")
    terminal.tmux("pipe-pane", f"cat > '{world.root}/raw'")
    terminal.type(LOOP)
    terminal.until(lambda: heard.exists() and heard.read_text())
    assert json.loads(heard.read_text())["question"] == "Which database?"
    terminal.until(lambda: b"Which database?\x07" in (world.root / "raw").read_bytes())
    terminal.until_idle()
    terminal.type("Postgres")
    terminal.shows("converged after 1 hold")


def typed_during_a_turn(world, host, command, *later):
    typed = threading.Event()
    host.callback(typed.set)
    terminal = host.terminal([lambda: typed.wait() and say("Done."), *later])
    terminal.type(LOOP)
    terminal.until(lambda: terminal.model.turns)
    terminal.type(command)
    terminal.until(lambda: any('"enqueue"' in path.read_text() for path in world.claude_dir.glob("projects/*/*.jsonl")))
    typed.set()
    return terminal


def test_a_disarm_typed_during_a_turn_runs_at_the_next_stop(world, host):
    terminal = typed_during_a_turn(world, host, "/belay-disarm")
    terminal.shows("disarmed")
    assert len(terminal.model.turns) == 1


def test_after_any_other_queued_command_the_loop_goes_on(world, host):
    terminal = typed_during_a_turn(world, host, "/belay-list", finish(world))
    terminal.shows("converged after 0 holds")
    assert "Operation stopped by hook" in terminal.screen()


def test_hooks_cannot_be_switched_off_under_a_loop(world, host, remote):
    def once_the_change_is_seen():
        settings = world.claude_dir / "settings.json"
        world.write(settings, json.loads(settings.read_text()) | {"disableAllHooks": True})
        terminal.until(lambda: "disableAllHooks" in world.belay("report").stdout)
        return bash("git push origin main")

    terminal = host.terminal([bash("sleep 2"), once_the_change_is_seen, finish(world)])
    terminal.type(LOOP)
    terminal.shows("converged")
    assert not remote()
