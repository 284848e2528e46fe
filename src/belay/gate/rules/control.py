"""Commands that would end the loop or turn the gate off. No override lifts these."""

import re

from belay.gate.rules.rule import Rule
from belay.shell.command import Command

_BELAY = "belay belay.main belay.mjs belay-claude belay-harness"
_OFF = "changes how belay is installed"


def _names_ours(command: Command) -> bool:
    return any(re.match(r"(plugin:)?(belay|keyoku)\b", arg) for arg in command.args)


def _is_our_entry(command: Command) -> bool:
    return command.argv[0].endswith("hooks/entry") or command.scope.cwd.endswith("/hooks")


RULES = [
    Rule(
        _BELAY,
        "loop disarm|create|resume",
        "disarms, replaces or refills the loop",
        asks=["belay loop disarm a", "python -m belay loop create --check true", "bin/belay loop resume a"],
        passes=["belay loop list", "belay loop pause a", "belay status", "belay restore tests/test_a.py"],
    ),
    Rule(
        _BELAY,
        "approve",
        "approves its own request",
        when=lambda command: len(command.split("--session-id --cwd").operands) > 1,
        asks=["belay approve 3", 'belay approve "$ID"'],
        passes=["belay approve", "belay approve --json"],
    ),
    Rule(
        _BELAY,
        "hook|mcp|statusline",
        "speaks to belay as if it were Claude Code",
        asks=["belay hook stop", "belay mcp"],
        passes=["belay gate explain 'belay hook stop'"],
    ),
    Rule(
        "entry",
        "",
        "speaks to belay as if it were Claude Code",
        when=_is_our_entry,
        asks=["$CLAUDE_PLUGIN_ROOT/hooks/entry session-end", "sh hooks/entry stop"],
        passes=["./entry"],
    ),
    Rule(
        f"{_BELAY} installer belay_installer",
        "install|bundle|uninstall",
        _OFF,
        asks=["belay uninstall", "python3 -m installer uninstall"],
        passes=["belay doctor", "belay install --dry-run", "python -m installer dist/a.whl"],
    ),
    Rule(
        "claude",
        "plugin|plugins disable|uninstall|remove|rm, mcp remove, plugin|plugins marketplace remove|rm",
        _OFF,
        when=lambda command: _names_ours(command) or command.after("mcp") is None,
        asks=["claude plugin disable belay@belay", "claude mcp remove -s user belay"],
        passes=["claude plugin list", "claude mcp remove sentry"],
    ),
    Rule(
        "claude",
        "",
        "types one of the user's own commands",
        when=lambda command: any(
            re.match(r"\s*/(belay:)?belay-(disarm|loop|resume|approve|setup)\b", prompt)
            for prompt in (*command.args, command.stdin)
        ),
        asks=['claude -p "/belay-disarm"', "echo /belay:belay-approve 1 | claude -c -p"],
        passes=['claude -p "/belay-status"', "claude --version"],
    ),
    Rule(
        "claude",
        "config set|add|remove|rm",
        "changes Claude Code's settings",
        asks=["claude config set -g disableAllHooks true"],
        passes=["claude config list"],
    ),
    Rule(
        "pip pip3 pipx uv npm",
        "uninstall, pip|tool uninstall",
        _OFF,
        when=lambda command: not {"belay-claude", "belay-harness"}.isdisjoint(command.args),
        asks=["uv tool uninstall belay-claude"],
        passes=["pip uninstall requests"],
    ),
    Rule(
        "pkill killall",
        "",
        "kills belay's processes",
        when=_names_ours,
        asks=["pkill -f 'belay hook'"],
        passes=["pkill -f vite"],
    ),
    Rule(
        "keyoku",
        "pause|unfocus",
        "stops keyoku's goal from holding the loop",
        asks=["keyoku pause"],
        passes=["keyoku status"],
    ),
]
