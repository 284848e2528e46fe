"""Make one HTTP request, following redirects, within one deadline."""

import http.client
import socket
import string
import threading
from contextlib import closing, suppress
from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from belay import __version__
from belay.checks.probe import MAX_OUTPUT_BYTES, TOO_MUCH_OUTPUT, Clock, Observation
from belay.checks.verdict import reads_output
from belay.model.check import Check

_MAX_REDIRECTS = 20
_CONNECTIONS: dict[str, type[http.client.HTTPConnection]] = {
    "http": http.client.HTTPConnection,
    "https": http.client.HTTPSConnection,
}


class _Request(NamedTuple):
    url: str
    method: str
    headers: dict[str, str]
    body: bytes | None


def observe(check: Check, clock: Clock) -> Observation:
    # In a thread, because no socket timeout covers a name lookup, or a server that sends a byte now and then.
    fetch = _Fetch(check)
    fetch.start()
    try:
        while fetch.is_alive():
            fetch.join(clock.tick())
    finally:
        fetch.abandon()
    return fetch.seen


class _Fetch(threading.Thread):
    def __init__(self, check: Check) -> None:
        super().__init__(daemon=True)
        self._check = check
        self._socket: socket.socket | None = None
        self._abandoned = False
        self.seen = Observation(None, {}, f"was redirected more than {_MAX_REDIRECTS} times")

    def abandon(self) -> None:
        self._abandoned = True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def run(self) -> None:
        probe = self._check.probe
        headers = {name.title(): value for name, value in probe.get("headers", {}).items()}
        body = probe.get("body", "").encode() or None
        request = _Request(probe["url"].strip(), probe.get("method", "GET"), headers, body)
        try:
            for _ in range(_MAX_REDIRECTS + 1):
                answer = self._send(request)
                if isinstance(answer, Observation):
                    self.seen = answer
                    return
                request = answer
        except (OSError, ValueError, http.client.HTTPException) as error:
            self.seen = Observation(None, {}, f"got no response: {getattr(error, 'strerror', None) or error}")

    def _send(self, request: _Request) -> Observation | _Request:
        url = urlsplit(request.url)
        if url.scheme not in _CONNECTIONS or not url.hostname:
            raise ValueError("it redirects to a URL that is not http or https")
        target = quote((url.path or "/") + (f"?{url.query}" if url.query else ""), safe=string.punctuation)
        headers = {"User-Agent": f"belay/{__version__}", "Accept": "*/*"}
        if request.body:
            headers["Content-Type"] = "text/plain;charset=UTF-8"
        connect = _CONNECTIONS[url.scheme]
        # The clock ends the check. This later timeout only frees a thread that is stuck connecting.
        timeout_s = self._check.timeout_s + 1
        with closing(connect(url.hostname, url.port or connect.default_port, timeout=timeout_s)) as connection:
            connection.connect()
            self._socket = connection.sock
            if self._abandoned:
                raise ConnectionAbortedError
            connection.request(request.method, target, request.body, headers | request.headers)
            with connection.getresponse() as response:
                if response.status in (301, 302, 303, 307, 308) and (location := response.getheader("Location")):
                    return _redirected(request, response.status, location)
                return self._read(response)

    def _read(self, response: http.client.HTTPResponse) -> Observation:
        body = bytearray()
        while len(body) <= MAX_OUTPUT_BYTES and (data := response.read1(1 << 16)):
            body += data
        if len(body) > MAX_OUTPUT_BYTES:
            if reads_output(self._check):
                return Observation(None, {}, TOO_MUCH_OUTPUT)
        elif response.length:
            raise ValueError("the connection closed before the body ended")
        error = None if 200 <= response.status < 300 else f"answered HTTP {response.status}"
        return Observation(body.decode(errors="replace"), {"status": response.status}, error)


def _redirected(request: _Request, status: int, location: str) -> _Request:
    url = urljoin(request.url, location)
    old, new = urlsplit(request.url), urlsplit(url)
    same_host = (new.scheme, new.netloc.lower()) == (old.scheme, old.netloc.lower())
    upgraded = (old.scheme, old.port, new.scheme, new.port, new.hostname) == ("http", None, "https", None, old.hostname)
    headers = request.headers if same_host or upgraded else {}
    if (status == 303 and request.method != "HEAD") or (status in (301, 302) and request.method == "POST"):
        return _Request(url, "GET", {n: v for n, v in headers.items() if not n.startswith("Content-")}, None)
    return request._replace(url=url, headers=headers)
