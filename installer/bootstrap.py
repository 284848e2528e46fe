"""What `belay ARGS` does while it has no runtime: start the builder, wait as long as the caller can, then run."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from installer import interpreters, runtimes
from installer.runtimes import FAILED, FOLDER, LOG, ROOT

if TYPE_CHECKING:
    from typing import NoReturn

SHARE_OF_TIMEOUT = 0.3  # the rest is for the hook itself, whose own deadline starts after the wait
LONGEST_HOOK_WAIT_S = 60
SESSION_START_WAIT_S = 10
UNDER_WAY = (
    "a one-time set-up is under way, which usually takes less than a minute. "
    "If belay's MCP tools are missing afterwards, run /reload-plugins."
)
INTERRUPTED = "the set-up was interrupted. Run /reload-plugins or start again, and it will finish."


class NotReady(Exception):
    """Says why belay cannot run yet."""


class Caller(NamedTuple):
    """How whoever ran belay wants a missing runtime handled."""

    wait_s: float
    retries: bool  # whether it tries again after a failed build, which only a start or the user's own command does
    chatty: bool = False


def main(arguments: "list[str]") -> "NoReturn":
    try:
        environment = runtimes.find() or _wait(_caller(arguments))
        runtimes.write(FOLDER / "current", os.fsencode(environment.name) + b"\n")
        python = str(environment / "bin/python")
        os.execv(python, [python, "-I", "-X", "utf8", str(ROOT / "installer/start.py"), *arguments])
    except NotReady as error:
        reason = str(error)
    except OSError as error:
        reason = f"cannot set up the runtime in {FOLDER}: {error}. Fix that, or set BELAY_DIR to another folder."
    except KeyboardInterrupt:
        reason = "the set-up goes on in the background."
    _answer_unready(reason, arguments)


def _answer_unready(reason: str, arguments: "list[str]") -> "NoReturn":
    """Become unready.sh, which puts the reason into JSON without escaping it."""
    line = "".join(filter(str.isprintable, reason))
    line = line.replace('"', "'").replace("\\", "/")
    script = bytes(ROOT / "installer/unready.sh")
    os.execv("/bin/sh", [b"sh", script, line.encode(), *map(os.fsencode, arguments)])


def _caller(arguments: "list[str]") -> Caller:
    if arguments[:1] == ["statusline"]:
        return Caller(0, retries=False)
    if arguments[:1] != ["hook"]:
        return Caller(float("inf"), retries=True, chatty=True)
    verb = arguments[-1]
    if verb == "session-start":
        # Only a session with a past can have a loop that needs this hook.
        has_a_past = _peek_source() in ("clear", "resume", "compact", "fork")
        return Caller(SESSION_START_WAIT_S if has_a_past else 0, retries=True)
    wait_s = min(_timeout_s(verb) * SHARE_OF_TIMEOUT, LONGEST_HOOK_WAIT_S)
    return Caller(wait_s, retries=verb == "user-prompt-expansion")


def _peek_source() -> object:
    """Return the `source` of the hook's payload, and leave the payload on stdin for the real hook."""
    payload = sys.stdin.buffer.read()
    with tempfile.TemporaryFile() as copy:
        copy.write(payload)
        copy.seek(0)
        os.dup2(copy.fileno(), 0)
    try:
        return json.loads(payload).get("source")
    except (ValueError, AttributeError):
        return None


def _timeout_s(verb: str) -> float:
    """Return how long Claude Code gives the hook that runs `hooks/entry VERB`."""
    events = json.loads((ROOT / "hooks/hooks.json").read_bytes())["hooks"]
    hooks = [hook for groups in events.values() for group in groups for hook in group["hooks"]]
    timeouts = [hook.get("timeout", 0) for hook in hooks if hook["args"][-1] == verb]
    return float(min(timeouts, default=0))


def _wait(caller: Caller) -> Path:
    """Return a runtime once there is one, starting a build if none is under way. Raise NotReady at the deadline."""
    FOLDER.parent.mkdir(0o700, parents=True, exist_ok=True)
    FOLDER.mkdir(0o700, exist_ok=True)
    deadline = time.monotonic() + caller.wait_s
    earlier_failure = _failure()
    if earlier_failure and not caller.retries:
        raise NotReady(earlier_failure)
    if caller.chatty:
        print(f"belay: setting up, which happens once. Progress is in {LOG}", file=sys.stderr, flush=True)
    started = False
    while True:
        environment = runtimes.find()
        if environment:
            return environment
        lock = runtimes.try_lock(FOLDER / "lock")
        if lock is not None:
            with open(lock, "rb"):
                if runtimes.find():
                    continue
                if started or _failure() not in ("", earlier_failure):
                    raise NotReady(_failure() or INTERRUPTED)
                _start_builder(lock)
                started = True
        if time.monotonic() >= deadline:
            raise NotReady(earlier_failure or UNDER_WAY)
        time.sleep(0.05)


def _failure() -> str:
    """Return why the last build failed, if it was a build of these pins."""
    reason, _, pins = runtimes.read(FAILED).partition(b"\n")
    return reason.decode(errors="replace") if pins == runtimes.read(runtimes.REQUIREMENTS) else ""


def _start_builder(lock: int) -> None:
    """Hand *lock* to a builder in a session of its own, which lives on when the host kills this process."""
    python = interpreters.find()
    if python is None:
        raise NotReady(
            f"Python 3.11 or newer is needed, and python3 is 3.{sys.version_info.minor}. "
            "Install a newer one, then run /reload-plugins or start again."
        )
    with open(os.open(LOG, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o600), "wb") as log:
        subprocess.call(
            [python, "-I", "-X", "utf8", str(ROOT / "installer/builder.py")],
            cwd=FOLDER,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock],
            start_new_session=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
