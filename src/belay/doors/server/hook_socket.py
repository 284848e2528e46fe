"""Answer hooks for hooks/relay.py, from a process that has everything imported already."""

import marshal
import os
import py_compile
import socketserver
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, nullcontext, suppress
from pathlib import Path

from belay.base import paths, processes
from belay.doors.hooks import slash
from belay.doors.hooks.dispatch import dispatch
from belay.doors.hooks.event import read_event
from belay.operations.install import plugin

_HOOK_SETTINGS = (b"CLAUDE_", b"BELAY_", b"PWD")
_SIGN_EVERY_S = 1


class _Relayed(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        name, attempt, environ, payload = marshal.loads(self.rfile.read(int.from_bytes(self.rfile.read(8))))
        env = {os.fsdecode(key): os.fsdecode(value) for key, value in environ.items() if key.startswith(_HOOK_SETTINGS)}
        if not self.abandoned():  # after a freeze, the relay has long since answered by itself
            event = read_event(name, payload, env, attempt)._replace(abandoned=self.abandoned)
            if not slash.needs_its_own_process(event):  # with no reply, the relay answers it
                with self._signs_of_life() if name == "stop" else nullcontext():
                    reply = dispatch(event).render(name)
                self.wfile.write(f"{reply}\n".encode())

    @contextmanager
    def _signs_of_life(self) -> Iterator[None]:
        """Keep the relay from doing a stop a second time while a checkpoint or a git hook takes long."""
        done = threading.Event()

        def show_them() -> None:
            while not (done.wait(_SIGN_EVERY_S) or self.abandoned()):
                pass

        thread = threading.Thread(target=show_them, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def abandoned(self) -> bool:
        """Show the relay a sign of life. If it is gone, the user pressed Esc."""
        try:
            self.wfile.write(b" ")
        except OSError:
            return True
        return False


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 128

    def handle_error(self, request: object, client_address: object) -> None:
        """Hang up with no reply. The relay then runs the dispatcher itself, and reports what goes wrong."""


def answer_hooks(host_pid: int) -> Callable[[], None]:
    """Start listening, and return the function that stops it. Hooks work without the socket, if it cannot be opened."""
    try:
        server, path = _listen(host_pid)
        ours = path.stat().st_ino
    except OSError:
        return lambda: None
    threading.Thread(target=server.serve_forever, args=(3600,), daemon=True).start()

    def close() -> None:
        with suppress(OSError):
            if path.stat().st_ino == ours:  # a newer server for the same host may have taken the name
                for suffix in (".sock", ".python", ".pyc"):
                    path.with_suffix(suffix).unlink()

    return close


def _listen(host_pid: int) -> tuple[_Server, Path]:
    folder = paths.private_dir("run")
    for left in folder.iterdir():
        if left.stem.isdecimal() and processes.birth(int(left.stem)) is None:
            left.unlink(missing_ok=True)
    path = folder / f"{host_pid}.sock"
    paths.write_private(path.with_suffix(".python"), f"{sys.executable}\n")
    relay = path.with_suffix(".pyc")
    py_compile.compile(str(plugin.root() / "hooks/relay.py"), str(relay), doraise=True)
    relay.chmod(0o600)
    path.unlink(missing_ok=True)
    with chdir(folder):  # a socket's whole path may be too long to bind
        server = _Server(path.name, _Relayed)
    path.chmod(0o600)
    return server, path
