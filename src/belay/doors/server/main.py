"""`belay mcp`."""

import os
import signal
from typing import NoReturn

from belay.doors.server.hook_socket import answer_hooks


def main() -> NoReturn:
    host_pid = os.getppid()  # the launcher execs, and CLAUDE_PID here may be an outer session's
    close_socket = answer_hooks(host_pid)

    def leave(*signalled: object) -> NoReturn:
        close_socket()
        os._exit(0)  # an orderly exit would wait for the SDK's reader thread; running checks die with this process

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, leave)
    from belay.doors.server.stdio import serve  # hooks are answered while the SDK loads

    serve(host_pid)
    leave()
