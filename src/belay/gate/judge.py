"""Decide whether a tool call goes to the user. Nothing is run and nothing is stored."""

from collections.abc import Mapping

from belay.gate import reserved
from belay.gate.finding import Finding, Place
from belay.gate.patterns import Patterns, pattern_warnings
from belay.gate.ruling import Ruling

__all__ = ["Finding", "Place", "Ruling", "judge_call", "judge_command", "pattern_warnings", "rule_on"]

_SHELL_TOOLS = ("Bash", "Monitor", "PowerShell")
# How an MCP tool that runs a shell command is named, as in `execute_command` or `start_process`.
_SHELL_WORDS = ("command", "shell", "bash", "terminal", "process", "exec", "cmd")


def rule_on(tool_name: str, tool_input: Mapping[str, object], place: Place) -> Ruling:
    """Rule on a call of any tool, by the rules and the user's patterns."""
    from belay.gate.tools import judge_tool

    name = str(tool_name)[:500]
    arguments = tool_input if isinstance(tool_input, Mapping) else {}
    patterns = Patterns(place.config)
    inside = _rule_on_shell_code(name, arguments, place)
    own = [*judge_tool(name, arguments, place), *patterns.asks(name)]
    found = [*inside.everything, *(finding._replace(part=name) for finding in own)]
    if place.granted:
        found = reserved.less_one_use(found, place.granted)
    if found and (patterns.frees_shell(name) if name in _SHELL_TOOLS else patterns.frees(name)):
        found = [finding._replace(freed=not finding.protected) for finding in found]
    return Ruling.of(found, inside.seal)._replace(containers=inside.containers)


def judge_call(tool_name: str, tool_input: Mapping[str, object], place: Place) -> Finding | None:
    """Return the gravest reason to ask about a call. None means that it passes, once what it destroys is saved."""
    return next(iter(rule_on(tool_name, tool_input, place).findings), None)


def judge_command(command: str, place: Place) -> Finding | None:
    """As `judge_call`, for a shell command."""
    return judge_call("Bash", {"command": command}, place)


def _rule_on_shell_code(name: str, arguments: Mapping[str, object], place: Place) -> Ruling:
    code = _shell_code(name, arguments, place)
    if not code:
        return Ruling()
    from belay.gate.commands import review  # other tools do without the parser and the rules

    ruling = review(code, place)
    if name != "Skill":
        return ruling
    way = f"the skill {arguments.get('skill')}"
    return ruling._replace(findings=tuple(each._replace(via=(way, *each.via)) for each in ruling.findings))


def _shell_code(name: str, arguments: Mapping[str, object], place: Place) -> str:
    if name == "Skill":
        from belay.gate.skills import shell_code_of

        return shell_code_of(str(arguments.get("skill")), str(arguments.get("args") or ""), place)
    if name not in _SHELL_TOOLS and not (name.startswith("mcp__") and any(w in name.lower() for w in _SHELL_WORDS)):
        return ""
    command = arguments.get("command") or arguments.get("cmd")
    if isinstance(command, list):
        import shlex

        return shlex.join(map(str, command))
    return command if isinstance(command, str) else ""
