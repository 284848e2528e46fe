"""GitHub, GitLab and their like."""

import re

from belay.gate.rules.rule import Rule, except_for
from belay.shell.command import Command

_BODY = "-f -F --field --raw-field --input"


def _api_writes(command: Command) -> bool:
    options = command.split(f"{_BODY} -X --method -H --header -q --jq -t --template --hostname --cache")
    if "graphql" in options.operands:
        files = [value.partition("=@")[2] for value in options.values(_BODY) if "=@" in value]
        texts = [*options.values(_BODY), *(command.contents(name) or "" for name in files + options.values("--input"))]
        return any(re.search(r"""(?m)(?:^|query=|["'}])[ \t]*+mutation\b""", text) for text in texts)
    method = options.value("-X --method").upper()
    return method not in ("GET", "HEAD") if method else options.has(_BODY)


RULES = [
    Rule(
        "gh glab tea hub",
        "pr|mr|issue|release|repo|gist|label|project|milestone|snippet|discussion|incident|pulls|issues"
        " create|new|merge|accept|edit|update|update-branch|delete|del|delete-asset|close|reopen|comment|note|review"
        "|approve|revoke|ready|revert|rebase|lock|unlock|pin|unpin|transfer|upload|rename|archive|unarchive|fork"
        "|item-add|item-create|item-edit|item-delete|item-archive|field-create|field-delete|link|unlink|copy|mirror,"
        "label clone, repo deploy-key|autolink add|create|delete, pull-request",
        "changes something that others see on the forge",
        asks=["gh pr create --fill", "gh -R a/b issue close 3", "glab mr merge 3", "gh release upload v1 a.zip"],
        passes=["gh pr view 3", "gh pr checkout 3", "gh pr create --dry-run", "gh issue list --label create"],
    ),
    Rule(
        "gh",
        "repo sync *, issue develop",
        "changes a branch on the forge",
        unless="--list -l",
        when=lambda command: command.args[2:3] not in (["--branch"], ["-b"]),
        asks=["gh repo sync me/fork", "gh issue develop 3"],
        passes=["gh repo sync", "gh issue develop --list 3"],
    ),
    Rule(
        "gh glab",
        "workflow|run|ci|pipeline|schedule|cache run|rerun|retry|trigger|cancel|delete|enable|disable|create",
        "starts, stops or changes a workflow",
        when=except_for("run view|list|watch|download"),
        asks=["gh workflow run ci.yml", "gh run rerun 12", "glab ci run"],
        passes=["gh workflow list", "gh run watch 12"],
    ),
    Rule(
        "gh glab",
        "secret|variable|ssh-key|gpg-key|deploy-key|token|codespace|cs"
        " set|add|create|update|delete|remove|revoke|rotate",
        "changes secrets, keys or resources on the forge",
        asks=["gh secret set TOKEN", "gh variable delete A"],
        passes=["gh secret list", "gh config set editor vim"],
    ),
    Rule(
        "gh glab hub",
        "api",
        "writes through the forge's API",
        when=_api_writes,
        asks=["gh api -XPATCH user", "gh api repos/a/b/issues -f title=x", "gh api graphql -f query='mutation {a}'"],
        passes=["gh api user", "gh api -X GET search/code -f q=a", "gh api graphql -f query='{viewer {login}}'"],
    ),
    Rule(
        "jira",
        "issue|epic create|edit|move|assign|delete|comment",
        "changes a ticket that others see",
        asks=["jira issue create -s Bug"],
        passes=["jira issue list"],
    ),
]
