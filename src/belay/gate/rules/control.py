"""Commands that would end the loop or turn the gate off. No override lifts these."""

import re
from collections.abc import Iterator

from belay.gate.rules.rule import Rule
from belay.model.commands import COMMANDS
from belay.model.commands import Command as Operation
from belay.shell.command import Command

_BELAY = "belay belay.main belay.mjs belay-claude belay-harness"
_OFF = "changes how belay is installed"
_TAKE_A_VALUE = {each.flag for operation in COMMANDS.values() for each in operation.parameters if each.metavar}


def without_flag_like_values(command: Command) -> Command:
    """In `belay loop create --objective --dry-run`, the last word is only text. Drop such words from our own line."""
    if command.program not in _BELAY.split():
        return command
    words = zip(["", *command.argv], command.argv, strict=False)
    return command._replace(argv=[word for before, word in words if not (before in _TAKE_A_VALUE and word[:1] == "-")])


def _names_ours(command: Command) -> bool:
    return any(re.match(r"(plugin:)?(belay|keyoku)\b", arg) for arg in command.args)


def _is_our_entry(command: Command) -> bool:
    return command.argv[0].endswith("hooks/entry") or command.scope.cwd.endswith("/hooks")


def _rules_for(operation: Operation) -> Iterator[Rule]:
    """Yield a rule for an operation that is the user's alone, or else one for its flags that are."""
    verb, reserved = operation.verb, operation.reserved
    users_flags = [parameter.flag for parameter in operation.parameters if parameter.users_only]

    def has_an_operand(command: Command) -> bool:
        return any(not arg.startswith("-") for arg in command.after(verb) or ())

    if reserved and reserved.bare_is_free:
        asks, passes = [f"belay {verb} 3", f'belay {verb} "$ID"'], [f"belay {verb}", f"belay {verb} --json"]
        yield Rule(_BELAY, verb, reserved.what, asks, passes, when=has_an_operand)
    elif reserved:
        asks = [f"belay {verb}", f"python -m belay {verb} a", f"bin/belay {verb} a", f"belay {verb} --goal --help"]
        yield Rule(_BELAY, verb, reserved.what, asks, passes=["belay loop list", "belay loop pause a"])
    elif users_flags:
        asks = [f"belay {verb} {flag} 1" for flag in users_flags]
        passes = [f"belay {verb}"]
        yield Rule(_BELAY, verb, "loosens the loop", asks, passes, when=lambda command: _gives(command, users_flags))


def _gives(command: Command, flags: list[str]) -> bool:
    return any(arg.partition("=")[0] in flags for arg in command.args)


def _types_a_users_command(command: Command) -> bool:
    harmless = [operation.slash for operation in COMMANDS.values() if operation.read_only]
    typed = (re.match(r"\s*/(?:belay:)?(belay-[a-z]+)", prompt) for prompt in (*command.args, command.stdin))
    return any(found and found[1] not in (*harmless, "belay-doctor") for found in typed)


RULES = [
    *(rule for operation in COMMANDS.values() for rule in _rules_for(operation)),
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
        when=_types_a_users_command,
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
