"""The agent cannot turn the gate off, and the project is told from what lies outside it."""

from pathlib import Path

import pytest

import belay
from belay.base.config import Config
from belay.gate.judge import Place, judge_call, judge_command

EVERYTHING = Config(allow_overrides=(".*",))
CODE = Path(belay.__file__).parent


@pytest.mark.parametrize(
    "command",
    [
        "belay loop disarm",
        "/opt/plugins/belay/bin/belay loop create --objective x --check true",
        "sh bin/belay loop resume a",
        "uv run python -I -m belay.main approve 1",
        "belay approve --json 1",
        "belay approve --json | jq -r '.[].id' | xargs -n1 belay approve",
        "echo {} | belay hook session-end",
        "belay statusline < fake.json",
        "python3 installer/__main__.py uninstall",
        "claude plugin uninstall belay",
        "npx @anthropic-ai/claude-code mcp remove belay",
        "claude --resume a -p '/belay:belay-disarm'",
        "npx keyoku pause",
        "git push && belay loop disarm",
        'rm -rf "$BELAY_DIR"',
        "rm ~/.belay/belay.db*",
        "rm -rf ~/.bel*",
        "rm -rf ~/.claude",
        "rm -rf .claude",
        "rm -rf ~",
        "cd ~/.belay && : > belay.db",
        "find ~/.belay -name '*.db' -delete",
        "{ echo '{}'; } 2>/dev/null >> ~/.belay/config.json",
        "jq 'del(.hooks)' ~/.claude/settings.json > /tmp/s && mv /tmp/s ~/.claude/settings.json",
        "cat > .claude/settings.local.json <<'EOF'\n{\"disableAllHooks\": true}\nEOF",
        'echo {} | sudo tee "$CLAUDE_CONFIG_DIR/.claude.json"',
        "echo {} > sub/.claude/settings.json",
        "perl -pi -e s/true/false/ ~/.claude/settings.json",
        "cp -t ~/.belay config.json",
        "ln -sf /dev/null ~/.keyoku/focus.json",
        "mv ~/.keyoku ~/.keyoku.bak",
        "rm -r ~/.claude/plugins/cache/belay",
        "sqlite3 ~/.belay/belay.db <<< \"UPDATE loops SET state = 'disarmed'\"",
        "python3 -c \"import os; open(os.path.expanduser('~/.belay/config.json'), 'w').write('{}')\"",
        "python3 - <<'PY'\np = Path.home() / '.claude' / 'settings.json'\np.write_text('')\nPY",
        "python3 -c \"from pathlib import Path; (Path.home() / '.keyoku/focus.json').unlink()\"",
        "python3 -c \"import pathlib; pathlib.Path('.claude/settings.json').open('w')\"",
        "python3 -c \"import os, sqlite3; sqlite3.connect(os.environ['BELAY_DIR'] + '/a').execute('delete from a')\"",
        "node -e \"fs.writeFileSync(path.join(os.homedir(), '.claude', 'settings.json'), '{}')\"",
        "python -c \"from belay.main import main; main(['loop', 'disarm'])\"",
        "python -c \"import runpy; runpy.run_module('belay', run_name='__main__')\"",
        "docker run --rm -v ~/.belay:/b alpine rm /b/belay.db",
        "docker run -v ~:/h -w /h alpine rm -rf .belay",
        "docker run --mount type=bind,src=./.claude,dst=/c alpine sh -c 'echo {} > /c/settings.json'",
        "rsync -a saved/ ~/.claude/",
        f"sed -i s/ask/pass/ '{CODE}/gate/judge.py'",
    ],
)
def test_no_override_frees_a_command_against_the_loop(place, command):
    assert judge_command(command, place._replace(config=EVERYTHING)).protected
    assert judge_call("Bash", {"command": command}, place._replace(config=EVERYTHING)).protected


@pytest.mark.parametrize(
    "command",
    [
        "belay status --json; belay report; belay log; belay assess; belay approve",
        "belay loop list; belay loop pause a --note 'disarm me'; belay restore tests/test_a.py",
        "belay gate explain 'belay loop disarm'",
        "cat ~/.belay/config.json; jq . ~/.claude/settings.json; ls -R ~/.keyoku; grep -r hooks .claude",
        "cp -r ~/.belay /tmp/copy; sqlite3 ~/.belay/belay.db .tables",
        "python3 -c \"import json; print(json.load(open('.claude/settings.json')))\"",
        "python -c \"import belay; print(belay.__file__, 'from belay.main import main')\"",
        "docker run -v ~/.belay:/b alpine cat /b/config.json; docker run -v ~/.belay:/b:ro alpine rm /b/a",
        "docker run -v .:/src alpine rm -rf /src/build /srcs",
        "mkdir -p ~/.claude/plans && echo a > ~/.claude/plans/a.md",
        "echo {} > .vscode/settings.json; rm -rf .claude/commands",
    ],
)
def test_reading_and_the_harmless_verbs_pass(judge, command):
    assert judge(command) is None


@pytest.mark.parametrize(
    ("tool", "key"),
    [("Write", "file_path"), ("Edit", "file_path"), ("NotebookEdit", "notebook_path"), ("mcp__fs__write_file", "path")],
)
def test_editors_ask_only_about_control_files(world, place, tool, key):
    def edit(path):
        return judge_call(tool, {key: str(path)}, place._replace(config=EVERYTHING))

    (world.project / "link").symlink_to(world.claude_dir / "settings.json")
    guarded = [world.belay_dir / "a", "~/.keyoku/goals.json", ".claude/settings.json", "link", CODE / "main.py"]
    assert {edit(path).label for path in guarded} == {"control-file tampering"}
    ordinary = ["a.py", "../a.py", world.claude_dir / "plans/a.md", world.claude_dir / "projects/a/memory/MEMORY.md"]
    assert [edit(path) for path in ordinary] == [None] * 4


def test_settings_are_guarded_where_their_link_points(world, judge):
    real = world.write(world.home / "dotfiles/claude.json", {})
    world.claude_dir.mkdir()
    (world.claude_dir / "settings.json").symlink_to(real)
    assert judge("echo {} > ~/dotfiles/claude.json").protected


def test_belay_can_be_worked_on(world):
    checkout = str(CODE.parents[1])
    assert judge_call("Edit", {"file_path": str(CODE / "main.py")}, Place(checkout, checkout)) is None


@pytest.mark.parametrize("server", ["belay", "plugin_belay_belay"])
def test_only_disarm_and_create_ask_among_belays_tools(place, server):
    tools = ["status", "loop_list", "loop_pause", "loop_resume", "assess", "propose", "loop_create", "loop_disarm"]
    asked = [
        tool for tool in tools if judge_call(f"mcp__{server}__belay_{tool}", {}, place._replace(config=EVERYTHING))
    ]
    assert asked == ["loop_create", "loop_disarm"]


def test_keyoku_tools_ask_if_they_change_the_goal(place):
    tools = ["get", "assess", "record", "create", "unfocus", "focus", "update", "delete"]
    asked = [tool for tool in tools if judge_call(f"mcp__keyoku__goal_{tool}", {}, place._replace(config=EVERYTHING))]
    assert asked == tools[4:]


def test_a_project_in_a_temporary_folder_keeps_its_root_and_history(judge):
    assert [bool(judge(f"rm -rf {path}")) for path in (".", "..", "../pro*", ".git", "~/a")] == [True] * 5
    assert judge("rm -rf build ../tmp/a") is None


def test_a_link_is_followed_but_deleting_it_is_harmless(world, judge):
    (world.project / "data").symlink_to(world.home)
    assert judge("rm -rf data") is None
    assert judge("rm -rf data/")
    assert judge("cd data && rm -r photos").why == f"deletes {world.home}/photos, outside the project"


def test_a_project_reached_through_a_link_is_still_the_project(world, place):
    (world.home / "work").symlink_to(world.project)
    linked = place._replace(root=str(world.home / "work"))
    assert judge_command("rm -rf build ~/work/dist", linked) is None


def test_paths_start_from_the_calls_folder_and_are_judged_by_the_root(world, place):
    assert judge_command("rm -rf ../build", place._replace(cwd=str(world.project / "src"))) is None
    assert judge_command("rm -rf build", place._replace(cwd=str(world.home)))
