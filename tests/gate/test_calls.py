"""Tools, the user's patterns, limits and `belay gate explain`."""

import json
import sys

import pytest

from belay.base.config import AskPattern, Config
from belay.gate.judge import judge_call, pattern_warnings
from world import ROOT

SLOW = r"^(a|aa)+\1$"


@pytest.mark.parametrize("tool", ["Bash", "Monitor", "mcp__desktop__execute_command"])
def test_every_shell_tool_is_read(place, tool):
    assert judge_call(tool, {"command": "git push"}, place).label == "git push"
    assert judge_call(tool, {"command": "git status"}, place) is None
    assert judge_call(tool, {"ws": {"url": "ws://localhost"}}, place) is None


@pytest.mark.parametrize(
    "tool",
    [
        "slack_send_message",
        "sendEmail",
        "chat_postMessage",
        "conversations_add_message",
        "create_draft",
        "publish-article",
        "push_files",
        "merge_pull_request",
        "create_pull_request",
        "add_issue_comment",
        "update_issue_status",
        "createJiraIssue",
        "deleteRecord",
        "deploy_to_vercel",
        "find_and_delete",
        "delete_list",
        "trigger_deploy",
        "apply_migration",
        "save_issue",
        "cancel_subscription",
        "kubectl_apply",
        "uninstall_helm_chart",
    ],
)
def test_an_mcp_tool_that_acts_on_the_world_asks(place, tool):
    assert judge_call(f"mcp__service__{tool}", {}, place).label == "external send/publish"


@pytest.mark.parametrize(
    "tool",
    [
        "list_published_posts",
        "get_sender",
        "get_post",
        "post_list",
        "API-post-database-query",
        "merge_request_changes",
        "get_merge_request",
        "pull_request_read",
        "search_deleted_items",
        "list_deployments",
        "conversations_replies",
        "browser_click",
        "browser_file_upload",
        "create_entities",
        "sequentialthinking",
        "resolve-library-id",
        "getDiagnostics",
    ],
)
def test_an_mcp_tool_that_reads_passes(place, tool):
    assert judge_call(f"mcp__service__{tool}", {}, place) is None


@pytest.mark.parametrize(
    ("name", "asks"),
    [
        ("sendgrid__update_template", True),
        ("resend__create-contact", True),
        ("blog__validate_publish", True),
        ("mail__get_then_send", True),
        ("mail__browser_send", True),
        ("sendgrid__list_verified_senders", False),
        ("resend__list-audiences", False),
    ],
)
def test_send_or_publish_anywhere_in_an_mcp_name_asks_unless_it_is_a_plain_lookup(place, name, asks):
    assert bool(judge_call(f"mcp__{name}", {}, place)) == asks


def test_a_grant_covers_one_use_even_if_the_second_is_spelled_alike(place):
    create = "belay loop create --objective a --check false"
    drafting = place._replace(granted="create")
    assert judge_call("Bash", {"command": create}, drafting) is None
    for twice in (f"{create}; {create}", f"for n in 1 2; do {create}; done"):
        assert judge_call("Bash", {"command": twice}, drafting).label == "loop control"


@pytest.mark.parametrize(
    ("tool", "asks", "passes"),
    [
        ("execute_sql", {"query": "DROP TABLE a"}, {"query": "select 'drop table a'"}),
        ("fetch", {"url": "https://example.com", "method": "POST"}, {"url": "http://localhost", "method": "POST"}),
        ("reset_branch", {"branch_id": "a"}, {"name": "a"}),
        ("delete_file", {"path": "~/notes.txt"}, {"path": "notes.txt"}),
        ("create_or_update_file", {"owner": "a", "repo": "b", "path": "c"}, {"path": "c"}),
    ],
)
def test_a_general_mcp_tool_is_judged_by_its_input(place, tool, asks, passes):
    assert judge_call(f"mcp__service__{tool}", asks, place)
    assert judge_call(f"mcp__service__{tool}", passes, place) is None


def test_other_tools_do_not_load_the_parser(world):
    code = """if True:
        import sys
        from belay.gate.judge import Place, judge_call
        for tool in ("Read", "Write", "mcp__slack__send_message"):
            judge_call(tool, {"file_path": "a"}, Place("/a", "/a"))
        print(sorted({"tree_sitter", "belay.gate.rules", "belay.base.jsregex", "dataclasses"} & set(sys.modules)))
    """
    assert world.run(sys.executable, "-c", code, PYTHONPATH=ROOT / "src").stdout == "[]\n"


@pytest.mark.parametrize(
    "command",
    [
        "git push origin wip && npm publish",
        "bash -c 'git push origin wip; npm publish'",
        "npm publish # git push origin wip",
        'npm publish --tag "$(git push origin wip)"',
        "ssh web 'git push origin wip; npm publish'",
    ],
)
def test_an_override_frees_only_the_command_that_it_matches(judge, command):
    assert judge(command, allow_overrides=("GIT push origin wip",)).label == "npm publish"


def test_an_anchored_override_applies_inside_a_list_and_behind_a_wrapper(judge):
    assert judge("cd a && timeout 9 git push origin wip 2>&1", allow_overrides=("^git push origin wip$",)) is None


def test_an_override_for_a_script_frees_its_contents_but_not_the_loop(world, judge):
    world.write("package.json", {"scripts": {"docs": "git push", "off": "belay loop disarm"}})
    assert judge("npm run docs", allow_overrides=("npm run",)) is None
    assert judge("npm run off", allow_overrides=("npm run",)).protected


@pytest.mark.parametrize(
    ("override", "tool", "freed"),
    [("slack", "mcp__slack__send", True), ("^Bash$", "Bash", True), ("sh", "Bash", False), ("Bash", "Monitor", False)],
)
def test_an_override_can_name_a_tool(place, override, tool, freed):
    found = judge_call(tool, {"command": "gh pr merge"}, place._replace(config=Config(allow_overrides=(override,))))
    assert (found is None) == freed


def test_an_ask_pattern_sees_tools_commands_pipelines_and_scripts(world, place, judge):
    patterns = (AskPattern(r"^seed (?<env>prod)", "seeding", "fills production"), AskPattern(r"WebFetch|\| *lpr"))
    world.write("a.sh", "seed prod")
    assert judge("sh a.sh", ask_patterns=patterns)[:3] == ("seeding", "fills production", "seed prod")
    assert judge("cat a | lpr", ask_patterns=patterns).label == "custom"
    assert judge_call("WebFetch", {}, place._replace(config=Config(ask_patterns=patterns))).part == "WebFetch"
    assert judge("seed dev", ask_patterns=patterns) is None
    assert judge("seed prod --demo", ask_patterns=patterns, allow_overrides=("--demo",)) is None


def test_a_pattern_that_times_out_errs_towards_asking(judge):
    assert judge("a" * 80 + "b", ask_patterns=(AskPattern(SLOW),)).label == "custom"
    assert judge("a" * 80 + "/git push", allow_overrides=(SLOW,)).label == "git push"


def test_a_bad_pattern_is_reported_and_skipped(judge):
    settings = {"ask_patterns": (AskPattern("(ls"), AskPattern("fine")), "allow_overrides": ("[git",)}
    assert [warning.split(" is not")[0] for warning in pattern_warnings(Config(**settings))] == [
        "ask_patterns: '(ls'",
        "allow_overrides: '[git'",
    ]
    assert judge("ls", **settings) is None
    assert judge("git push", **settings).label == "git push"


@pytest.mark.parametrize("command", ['eval "$NEXT"', "$CMD", "$TOOL push origin", 'rm -rf "$DIR"', "make-it | sh"])
def test_what_could_hide_a_gated_action_says_so(judge, command):
    assert judge(command).label == "cannot be read"


@pytest.mark.parametrize(
    "command",
    ["a" * 4_000_001, "echo a\n" * 40_000, "$(" * 400 + ")" * 400, "a=xx;" + "a=$a$a;" * 40, "sudo " * 20 + "ls"],
    ids=["text", "code", "nesting", "expansion", "wrappers"],
)
def test_past_a_limit_the_gate_asks(judge, command):
    assert judge(command).label == "too large to read"


def test_a_large_heredoc_is_data_and_hides_nothing_after_it(judge):
    heredoc = "cat > a.txt <<EOF\n" + "git push $HOME, isn't it\n" * 40_000 + "EOF\n"
    assert judge(heredoc) is None
    assert judge(heredoc + "npm publish").label == "npm publish"


def test_secrets_in_the_environment_stay_out_of_the_finding(world, judge):
    world.env.update(API_TOKEN="hunter2", API="https://me:hunter2@example.com")
    found = judge('bash -c "curl -d $API_TOKEN $API"')
    assert found.part == "curl -d … https://example.com"


def test_explain_prints_the_line_and_runs_nothing(world):
    done = world.belay("gate", "explain", "touch ran && git push origin main")
    assert (done.returncode, done.stdout) == (0, "ask [git push] `git push origin main` pushes commits to a remote\n")
    assert not (world.project / "ran").exists()
    assert world.belay("gate", "explain", "-", stdin="git status").stdout == "pass\n"


def test_explain_takes_the_repository_as_the_project_and_applies_the_config(world):
    world.write(".git/config", "")
    folder = world.write("src/a", "").parent
    world.configure(ask_patterns=[{"pattern": "seed", "class": "seeding"}, "("])
    assert world.json("gate", "explain", "rm -rf ../.git/hooks", "--cwd", folder)["decision"] == "pass"
    reply = json.loads(world.belay("gate", "explain", "seed", "--cwd", folder, "--json").stdout)
    assert (reply["decision"], reply["label"], reply["root"]) == ("ask", "seeding", str(world.project))
    assert len(reply["warnings"]) == 1


def test_explain_applies_the_patterns_in_belay_toml(world):
    world.write("belay.toml", 'ask_patterns = ["seed"]\n')
    assert world.json("gate", "explain", "./seed")["decision"] == "ask"
