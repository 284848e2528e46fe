"""Claude Code's own tools that act beyond this machine, or throw work away."""

from collections.abc import Iterator, Mapping

from belay.gate.finding import DISCARD, SEND, SESSION, UNREADABLE, Finding

_ARTIFACT_READS = ("list", "read", "list_types", "watch", "unwatch", "status", "list_assets", "read_asset")
_TRIGGER_READS = ("list", "get", "list_runs", "get_run_log")


def judge_host_tool(name: str, arguments: Mapping[str, object]) -> Iterator[Finding]:
    """An action that is not known to read asks, so that one added by a later Claude Code does too."""
    action = arguments.get("action")
    match name:
        case "ExitWorktree" if arguments.get("discard_changes"):
            yield Finding(DISCARD, "deletes a worktree with its uncommitted files and unmerged commits")
        case "Artifact" if action not in _ARTIFACT_READS:
            yield Finding(SEND, "publishes or changes a page on claude.ai")
        case "Projects" if arguments.get("method") in ("project_write", "project_delete"):
            yield Finding(SEND, "changes a project's documents on claude.ai")
        case "RemoteTrigger" if action not in _TRIGGER_READS:
            yield Finding(SESSION, "sets up or starts a remote session, which this gate does not cover")
        case "Agent" | "Task" if arguments.get("isolation") == "remote":
            yield Finding(SESSION, "starts a remote agent, which this gate does not cover")
        case "PowerShell":
            from belay.gate.powershell import change_in

            if change := change_in(str(arguments.get("command") or "")):
                yield Finding(UNREADABLE, f"runs {change} in PowerShell, which the gate cannot follow")
