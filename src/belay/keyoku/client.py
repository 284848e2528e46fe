"""Write to keyoku through its own server, which is started for one explicit call and never from a hook."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from belay import mcp_client
from belay.base import jsonish, paths
from belay.base.config import Config
from belay.base.errors import BelayError
from belay.base.jsonish import Json
from belay.base.masking import safe

Call = Callable[[str, str, Json], Json]  # (step, tool, arguments): payload


@contextmanager
def connect(config: Config, cwd: Path) -> Iterator[Call]:
    """Yield a function that calls one tool. Every failure names its step."""
    server = mcp_client.registered_server("keyoku", cwd)
    if server is None:
        raise BelayError(
            f"keyoku is not registered in {paths.claude_json()}. Nothing was changed. Run `keyoku init`.", step="spawn"
        )
    with ExitStack() as stack:
        try:
            timeout_s = config.keyoku_call_timeout_ms / 1000
            connection = stack.enter_context(mcp_client.connect(server, cwd=cwd, timeout_s=timeout_s))
        except mcp_client.McpFailure as error:
            raise BelayError(f"keyoku did not start: {safe(str(error))}. Nothing was changed.", step="spawn") from error

        def call(step: str, tool: str, arguments: Json) -> Json:
            try:
                reply = connection.call(tool, arguments)
            except mcp_client.McpFailure as error:
                raise BelayError(f"keyoku's {tool} failed: {safe(str(error))}.", step=step) from error
            payload = jsonish.table(jsonish.parse(reply.text.encode(errors="replace")))
            if reply.is_error:
                cause = jsonish.string(payload.get("error")) or reply.text
                raise BelayError(f"keyoku refused {tool}: {safe(cause).rstrip('.')}.", step=step)
            return payload

        yield call
