"""Hand a hook to this host's running belay server, or answer it here if that fails.

This runs under `python -IS` before every tool call of an armed loop, so it imports only modules written in C.
The server compiles it to a file beside its socket, since Python would compile a script on every run.
"""

import _socket
import marshal
import posix
import sys

# How long the server may stay silent. While it runs checks it sends a space now and then.
PATIENCE_S = 1.5
STOP_PATIENCE_S = 5.0


def ask_server(path: str, request: bytes, patience_s: float) -> bytes:
    """Return the reply, which is whole only if it ends in a newline."""
    folder, _, name = path.rpartition("/")
    server = _socket.socket(_socket.AF_UNIX)
    server.settimeout(patience_s)
    try:
        posix.chdir(folder)  # a socket's whole path may be too long to connect to
        server.connect(name)
        server.sendall(len(request).to_bytes(8) + request)
        reply = b""
        while not reply.endswith(b"\n") and (chunk := server.recv(65536)):
            reply = (reply + chunk).lstrip(b" ")
        return reply
    finally:
        server.close()


def main(event: str, socket_path: str, source: str) -> None:
    payload, attempt = sys.stdin.buffer.read(), posix.urandom(8).hex()
    request = marshal.dumps((event, attempt, posix.environ, payload))
    started_in = posix.open(".", posix.O_RDONLY)
    try:
        reply = ask_server(socket_path, request, STOP_PATIENCE_S if event == "stop" else PATIENCE_S)
    except OSError:
        reply = b""
    if reply.endswith(b"\n"):
        sys.stdout.buffer.write(reply.strip())
        sys.stdout.flush()
        posix._exit(0)

    import site

    posix.fchdir(started_in)
    site.main()
    sys.path.insert(0, source)
    from belay.doors.hooks.process import answer

    answer(event, payload, attempt)


main(*sys.argv[1:])
