"""The `stack` object of `belay status`."""

import json
import shutil

import pytest

from belay.operations.install import wiring
from belay.views.released import status
from world import SAMPLES

WIRED = {"stop": True, "preToolUse": True, "sessionStart": True, "mcpRegistered": True}
UNWIRED = dict.fromkeys(WIRED, False)


def stack(cwd):
    return status.stack(wiring.stack(cwd))


def test_it_has_the_shape_that_the_node_belay_gave(world, claude):
    world.write(claude.state, (SAMPLES / "keyoku/claude.json").read_bytes())
    shutil.copytree(SAMPLES / "tokenroom/single-account", world.home / ".tokenroom")
    world.belay("install", "--no-mcp")
    assert stack(world.project) == {
        "tokenroom": {"present": True, "installed": False},
        "keyoku": {"registered": True, "version": None, "inRange": False},
        "belay": WIRED | {"mcpRegistered": False},
    }


def test_the_plugin_counts_unless_the_project_turns_it_off(world, claude):
    world.write(claude.settings, {"enabledPlugins": {"belay@belay": True}})
    assert stack(world.project)["belay"] == WIRED
    world.write(".claude/settings.local.json", {"enabledPlugins": {"belay@belay": False}})
    assert stack(world.project)["belay"] == UNWIRED


@pytest.mark.parametrize("indent", [2, 4, None])
@pytest.mark.parametrize("scope", ["user", "above", "elsewhere"])
def test_a_large_claude_json_gives_the_same_answer_in_any_layout(world, claude, indent, scope):
    servers = {"mcpServers": {"keyoku": {"command": "node"}}}
    decoy = {"history": ['\n  "mcpServers": {"keyoku": {}}' * 40_000], "mcpServers": {}}
    folder = {"above": str(world.root), "elsewhere": f"{world.project}2", "user": "/"}[scope]
    projects = {"/decoy": decoy, str(world.project): {}, folder: {} if scope == "user" else servers}
    world.write(claude.state, json.dumps({"projects": projects} | (servers if scope == "user" else {}), indent=indent))
    assert stack(world.project)["keyoku"]["registered"] == (scope != "elsewhere")


@pytest.mark.parametrize(
    "content",
    [
        b"\xff{",
        b"[" * 100_000,
        [],
        {"hooks": {"Stop": [1, {"hooks": [{"command": 3}, {"command": "\0/hooks/entry"}]}]}, "enabledPlugins": 1},
        {"statusLine": 1, "projects": [], "mcpServers": {"belay": 1, "keyoku": {"args": ["/\0", "/\ud800", 1]}}},
    ],
    ids=range(5),
)
def test_it_never_raises(world, claude, content):
    world.write(claude.settings, content)
    world.write(claude.state, content)
    assert stack(world.project)["belay"] == UNWIRED


def test_the_keyoku_range():
    versions = ["2.6.9", "2.7.0", "2.18.1-beta", "3.0.0", "0.1.0", None]
    assert list(filter(wiring.keyoku_in_range, versions)) == ["2.7.0", "2.18.1-beta"]
