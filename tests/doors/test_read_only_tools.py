"""Read-only and bookkeeping tools leave at the sh entry, unless a pattern or a bound needs to see them."""

import json
import re

import pytest

from world import ROOT, Reply

GROUPS = json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"]["PreToolUse"]
READ_ONLY = re.findall(r"\w+", GROUPS[1]["matcher"])


def read(world, **env):
    return Reply(world.hook("read-only-tool", env=env, tool_name="Read", tool_input={"file_path": "file"}))


@pytest.mark.parametrize("tool", ["Read", "Bash", "ReadMcpResourceTool", "mcp__files__Read", "TaskStop"])
def test_every_tool_has_exactly_one_hook(tool):
    verbs = [group["hooks"][0]["args"] for group in GROUPS if re.search(group["matcher"], tool)]
    assert verbs == [["read-only-tool" if tool == "Read" else "pre-tool-use"]]


def test_the_gate_would_have_nothing_to_say_of_them(world, server):
    world.arm()
    risky = {"command": "git push", "file_path": str(world.claude_dir / "settings.json"), "path": "/"}
    assert [tool for tool in READ_ONLY if not world.tool(tool, **risky).silent] == []


def test_they_start_no_python(world):
    world.configure(max_continuations=5)
    world.type('/belay-loop x --check "test -e done"')
    assert read(world, BELAY_PYTHON="/missing/python").silent


def test_a_pattern_that_is_added_in_mid_loop_sees_them(world):
    world.arm()
    assert read(world).silent
    world.configure(ask_patterns=["^Read$"])
    assert [read(world).decision for _ in range(2)] == ["ask", "ask"]


def test_a_bound_that_is_added_in_mid_loop_sees_them(world):
    world.arm()
    world.type("/belay-amend --max-time 1h")
    world.alter_loops("counts.clock_from", 0)
    assert read(world).halted
