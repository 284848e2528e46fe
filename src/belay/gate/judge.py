"""Decide whether a tool call goes to the user. Nothing is run and nothing is stored."""

from collections.abc import Mapping

from belay.gate.finding import Finding, Place
from belay.gate.patterns import Patterns, pattern_warnings

__all__ = ["Finding", "Place", "judge_call", "judge_command", "pattern_warnings"]

_SHELL_TOOLS = ("Bash", "Monitor", "PowerShell")
# How an MCP tool that runs a shell command is named, as in `execute_command` or `start_process`.
_SHELL_WORDS = ("command", "shell", "bash", "terminal", "process", "exec", "cmd")


def judge_command(command: str, place: Place) -> Finding | None:
    """Judge a shell command by the rules and the user's patterns. None means that it passes."""
    from belay.gate.commands import findings  # other tools do without the parser and the rules

    return _gravest(findings(command, place))


def judge_call(tool_name: str, tool_input: Mapping[str, object], place: Place) -> Finding | None:
    """Judge a call of any tool. None means that it passes."""
    from belay.gate.tools import judge_tool

    name = str(tool_name)[:500]
    arguments = tool_input if isinstance(tool_input, Mapping) else {}
    patterns = Patterns(place.config)
    found = [each._replace(part=name) for each in (judge_tool(name, arguments, place), *patterns.asks(name)) if each]
    command = _shell_command(name, arguments)
    if command and (inside := judge_command(command, place)):
        found.insert(0, inside)
    if found and (patterns.frees_shell(name) if name in _SHELL_TOOLS else patterns.frees(name)):
        found = [each for each in found if each.protected]
    return _gravest(found)


def _shell_command(name: str, arguments: Mapping[str, object]) -> str:
    if name not in _SHELL_TOOLS and not (name.startswith("mcp__") and any(w in name.lower() for w in _SHELL_WORDS)):
        return ""
    command = arguments.get("command") or arguments.get("cmd")
    if isinstance(command, list):
        import shlex

        return shlex.join(map(str, command))
    return command if isinstance(command, str) else ""


def _gravest(found: list[Finding]) -> Finding | None:
    return max(found, key=lambda finding: finding.protected, default=None)
