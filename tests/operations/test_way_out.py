"""The user can always get out, and status never claims a gate that is off."""

import json
import re

from world import ROOT, SESSION, Reply


def gate_is_on(world):
    return "Gate on" in " ".join(world.belay("status", "--session-id", SESSION).stdout.split())


def test_disarm_frees_a_session_whose_runtime_is_gone_for_as_long_as_it_is(world):
    def exit_code_of_a_call():
        payload = json.dumps(world.payload("pre-tool-use", tool_name="Bash", tool_input={"command": "ls"}))
        return world.run(ROOT / "hooks/entry", "pre-tool-use", stdin=payload, **world.hook_env() | broken).returncode

    broken = {"BELAY_PYTHON": "/missing/python"}
    world.arm()
    world.hook("user-prompt-expansion", env=broken, command_name="belay:belay-status")
    assert exit_code_of_a_call() == 2
    assert "freed" in Reply(world.hook("user-prompt-expansion", env=broken, command_name="belay:belay-disarm")).told
    assert exit_code_of_a_call() == 0
    assert world.bash("git push").decision == "ask"
    world.hook("session-start", source="compact")
    assert exit_code_of_a_call() == 2


def test_disarm_frees_a_session_whose_markers_cannot_be_removed(world):
    world.arm()
    world.sql("PRAGMA user_version = 99")
    marker = world.belay_dir / f"armed/sessions/id-{SESSION}"
    marker.unlink()
    marker.mkdir()  # not even root can unlink this
    assert world.bash("ls").decision == "deny"
    assert "The gate is off" in world.type("/belay-disarm").told
    assert world.bash("ls").silent


def test_status_is_true_after_a_disarm_that_could_not_be_stored(world):
    world.arm()
    assert gate_is_on(world)
    payload = json.dumps(world.payload("user-prompt-expansion", command_name="belay-disarm"))
    no_room = ["sh", "-c", 'trap "" XFSZ; ulimit -f 0; exec "$@"', "sh"]
    world.run(*no_room, ROOT / "hooks/entry", "user-prompt-expansion", stdin=payload, **world.hook_env())
    assert world.bash("git push").silent
    assert not gate_is_on(world)


def test_status_is_true_when_hooks_are_switched_off(world):
    world.arm()
    settings = world.write(world.claude_dir / "settings.json", {"disableAllHooks": True})
    assert not gate_is_on(world)
    assert world.hook("config-change", file_path=str(settings))["decision"] == "block"
    assert gate_is_on(world)
    world.type("/belay-disarm")
    assert world.hook("config-change", file_path=str(settings)) == {}


def test_arming_says_when_the_installed_hooks_have_no_waker(world):
    def arming():
        return world.type('/belay-loop x --check "test -e done"').told

    world.belay("install", "--no-mcp")
    assert "belay install" not in arming()
    settings = world.claude_dir / "settings.json"
    world.write(settings, settings.read_text().replace('"wake"', '"session-end"'))
    assert "belay install" in arming()


def test_the_status_of_a_named_loop_gives_its_own_gate(world):
    def gate_of(name, **env):
        return re.search(r"Gate +(\w+)", world.belay("status", name, **env).stdout)[1]

    world.arm(objective="first")
    world.arm(objective="second")
    assert (gate_of("first"), gate_of("second")) == ("off", "on")
    assert gate_of("second", CLAUDE_CODE_SESSION_ID="another") == "on"
