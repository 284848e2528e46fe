"""/belay-setup: a terminal command and a status line for those who installed belay as a plugin."""

from functools import partial

from belay.operations.install import plan, summary
from belay.operations.install.apply import apply
from belay.operations.install.plugin import is_plugin


def run(*, statusline: bool, dry_run: bool) -> str:
    """Install, and return what happened as plain text whose first line is its headline. A refusal raises BelayError."""
    # Without the plugin, the installer has been run before, and its choice about the MCP server stands.
    options = plan.Options(mcp=is_plugin(), wrap_status_line=statusline)
    done = apply(partial(plan.install, options), dry_run=dry_run)
    headline = summary.outcome(done, dry_run=dry_run)
    return "\n".join([headline, *summary.lines(done, dry_run=dry_run)])
