"""Claude Code's own tools, skills and PowerShell. Nothing here is run."""

import pytest

from belay.gate.judge import judge_call


@pytest.mark.parametrize(
    ("tool", "asks", "passes"),
    [
        ("ExitWorktree", {"action": "remove", "discard_changes": True}, {"action": "remove"}),
        ("Artifact", {"file_path": "page.html"}, {"action": "list"}),
        ("RemoteTrigger", {"action": "run"}, {"action": "list_runs"}),
        ("Projects", {"method": "project_delete"}, {"method": "project_read"}),
        ("Agent", {"isolation": "remote"}, {"isolation": "worktree"}),
    ],
)
def test_a_host_tool_asks_when_it_acts_beyond_the_project(place, tool, asks, passes):
    assert judge_call(tool, asks, place).part == tool
    assert judge_call(tool, passes, place) is None


@pytest.mark.parametrize("tool", ["connector_call", "workflow_execute", "approval_approve"])
def test_keyoku_tools_that_act_unseen_ask(place, tool):
    assert judge_call(f"mcp__keyoku__{tool}", {}, place)


@pytest.mark.parametrize("tool", ["resend_email", "bulksend", "republish", "thread_add_message", "gmail_create_draft"])
def test_a_name_with_send_or_publish_anywhere_in_it_asks(place, tool):
    assert judge_call(f"mcp__service__{tool}", {}, place).label == "external send/publish"


@pytest.mark.parametrize(
    ("path", "name"),
    [
        (".claude/skills/ship/SKILL.md", "ship"),
        (".claude/skills/other-folder/SKILL.md", "ship"),
        (".claude/commands/ship.md", "/ship"),
        (".claude/commands/ops/ship.md", "ops:ship"),
        ("~/.claude/skills/ship/SKILL.md", "ship"),
        ("~/.claude/plugins/cache/market/kit/1.0.0/skills/ship/SKILL.md", "kit:ship"),
    ],
)
def test_the_commands_in_a_skill_are_judged(world, place, path, name):
    file = world.home / path[2:] if path.startswith("~") else path
    world.write(file, "---\nname: ship\n---\nState: !`git $ARGUMENTS`\nThen run `npm publish`.\n")
    found = judge_call("Skill", {"skill": name, "args": "push"}, place)
    assert found.line() == f"`git push` pushes commits to a remote (via the skill {name})"
    assert judge_call("Skill", {"skill": name, "args": "status"}, place) is None
    assert judge_call("Skill", {"skill": "another", "args": "push"}, place) is None


def test_a_skills_fenced_block_and_own_script_are_followed(world, place):
    world.write(".claude/skills/ship/SKILL.md", "```!\ndate\nsh ${CLAUDE_SKILL_DIR}/go.sh\n```\n")
    world.write(".claude/skills/ship/go.sh", "npm publish\n")
    assert judge_call("Skill", {"skill": "ship"}, place).label == "npm publish"


@pytest.mark.parametrize(
    ("code", "asks"),
    [
        ("Remove-Item -Recurse ~/data", True),
        ("gci *.log | % { ri $_ }", True),
        ("[IO.Directory]::Delete($path, $true)", True),
        ("Invoke-RestMethod https://example.com -Method Post", True),
        ("git push", True),
        ("Get-ChildItem src | Select-String 'Remove-Item' | Format-Table", False),
        ("Set-Location api; npm test; docker-compose ps", False),
        ("Invoke-WebRequest https://example.com", False),
    ],
)
def test_powershell_passes_only_when_it_plainly_changes_nothing(place, code, asks):
    assert bool(judge_call("PowerShell", {"command": code}, place)) == asks


@pytest.mark.parametrize("tool", ["Write", "Edit", "mcp__fs__write_file"])
def test_an_editor_asks_about_an_existing_file_outside_the_project(world, place, tool):
    def edit(path):
        return judge_call(tool, {"file_path": str(path)}, place)

    assert edit(world.write(world.home / ".zshrc", "")).label == "overwrite outside cwd"
    assert edit(world.home / "new.txt") is None
    assert edit(world.write(world.claude_dir / "plans/a.md", "")) is None
    assert edit(world.write(world.root / "tmp/a.txt", "")) is None
