"""`belay doctor`."""

import json
import shutil
import time

import pytest

from world import SAMPLES


def examine(world, **env):
    """Return the exit status, and each topic's findings as text."""
    done = world.belay("doctor", "--json", **env)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ok"] else 1)
    found = {}
    for finding in report["findings"]:
        assert finding["fix"] or finding["level"] in ("ok", "info")
        found[finding["topic"]] = found.get(finding["topic"], "") + f"{finding['level']}: {finding['message']}\n"
    return done.returncode, found


def test_a_sound_install_is_proved_without_touching_the_users_loops(world, claude):
    world.belay("install")
    before = claude.snapshot(), sorted(world.belay_dir.rglob("*"))
    status, found = examine(world)
    assert status == 0, found
    assert all(found[topic].startswith("ok") for topic in ("hooks", "commands", "hold", "gate", "mcp server"))
    assert (claude.snapshot(), sorted(world.belay_dir.rglob("*"))) == before
    assert list((world.root / "tmp").iterdir()) == []


def test_hooks_that_look_right_and_do_nothing_are_caught(world, clone):
    world.run(clone / "bin/belay", "install", "--no-mcp")
    (clone / "hooks/entry").write_text("#!/bin/sh\n")
    status, found = examine(world)
    assert (status, found["hooks"][:2], found["hold"][:7], found["gate"][:7]) == (1, "ok", "problem", "problem")


def test_stale_paths_are_named(world, clone):
    world.run(clone / "bin/belay", "install")
    shutil.rmtree(clone)
    _, found = examine(world)
    assert all("problem: stale path" in found[topic] for topic in ("hooks", "status line"))
    assert found["mcp server"].startswith("problem")


def test_missing_doubled_and_disabled_hooks_are_named(world, claude):
    world.belay("install", "--no-mcp")
    hooks = claude.read()["hooks"]
    del hooks["SessionEnd"]
    claude.edit(hooks=hooks | {"SubagentStop": hooks["SubagentStop"] * 2})
    world.write(".claude/settings.json", {"disableAllHooks": True})
    (world.claude_dir / "commands/belay-loop.md").unlink()
    _, found = examine(world)
    assert all(text in found["hooks"] for text in ("missing: SessionEnd", "doubled: SubagentStop", "disableAllHooks"))
    assert "missing: /belay-loop" in found["commands"]
    (world.project / ".claude/settings.json").unlink()
    world.belay("install", "--no-mcp")
    assert examine(world)[0] == 0


def test_each_fault_of_the_machine_is_named(world, claude, program):
    program("belay", "")
    programs = program("claude", "echo '2.1.99 (Claude Code)'").parent
    world.configure(max_continuations="many", ask_patterns=["("])
    world.write(world.belay_dir / "belay.db", "not a database, but long enough to be taken for one")
    world.belay_dir.chmod(0o755)
    world.write(claude.settings, "{,}")
    world.write(world.home / ".keyoku/goals.json", "[")
    status, found = examine(world, PATH=f"{programs}:/usr/bin:/bin")
    expected = {
        "claude code": "problem: 2.1.99",
        "settings": "line 1, column 2",
        "hooks": "not installed",
        "command": "another `belay`",
        "store": "damaged",
        "permissions": "other users",
        "config": "not a regular expression",
        "keyoku": "problem: cannot read",
    }
    assert status == 1
    assert {topic: found[topic] for topic, text in expected.items() if text not in found[topic]} == {}
    assert "max_continuations" in found["config"]


@pytest.mark.parametrize(("version", "age_s", "level"), [("2.18.0", 60, "ok"), ("3.0.0", 3600, "warning")])
def test_keyokus_version_and_tokenrooms_freshness(world, claude, version, age_s, level):
    shutil.copytree(SAMPLES / "keyoku/home", world.home / ".keyoku")
    world.write(claude.state, (SAMPLES / "keyoku/claude.json").read_bytes())
    world.write(claude.settings, (SAMPLES / "tokenroom/settings-after-install.json").read_bytes())
    world.write(world.home / ".tokenroom/state.json", {"updated_at": time.time() - age_s})
    package = world.write("keyoku/package.json", {"name": "keyoku", "version": version}).parent
    _, found = examine(world, KEYOKU_INSTALL=package)
    assert found["keyoku"].startswith(f"{level}: version {version}")
    assert "goals in" in found["keyoku"]
    assert found["tokenroom"].startswith(level)


def test_the_plugin_that_claude_code_runs_is_examined_and_a_second_set_pointed_out(world, host, clone):
    world.belay("install", "--no-mcp")
    host.claude("plugin", "marketplace", "add", clone)
    host.claude("plugin", "install", "belay@belay")
    status, found = examine(world)
    assert status == 0, found
    assert "warning: doubled" in found["hooks"]
    assert f"the plugin in {clone}" in found["hooks"]
