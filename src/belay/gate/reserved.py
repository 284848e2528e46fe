"""belay's own operations that are the user's alone, as the table of operations marks them."""

from belay.gate.finding import CONTROL, Finding
from belay.model.commands import BY_TOOL, COMMANDS


def judge_tool(tool: str) -> Finding | None:
    reserved = BY_TOOL[tool].reserved if tool in BY_TOOL else None
    if reserved is None or reserved.tool_is_free:
        return None
    return Finding(CONTROL, reserved.what, protected=True)


def less_one_use(findings: list[Finding], operation: str) -> list[Finding]:
    """Return *findings* without the first that is a use of *operation*. The rest of the call is still in question."""
    reserved = COMMANDS[operation].reserved
    for index, finding in enumerate(findings):
        if reserved and (finding.label, finding.why) == (CONTROL, reserved.what):
            return findings[:index] + findings[index + 1 :]
    return findings
