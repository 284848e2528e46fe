import json
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import pytest

SECRET = {"Authorization": "Bearer s3cret-token", "X-Key": 'another"s3cret'}


class Site(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        _, route, rest = f"{self.path}/".split("/", 2)
        with suppress(OSError):
            match route:
                case "drip" | "flood":
                    self.reply(200, "")
                    while self.wfile.write(b"x" if route == "drip" else b"x" * 65536):
                        time.sleep(0.02 if route == "drip" else 0)
                case "torn":
                    self.reply(200, "ok", {"Content-Length": "99"})
                case "circle":
                    self.reply(302, "", {"Location": "/circle"})
                case "302" | "307":
                    self.reply(int(route), "", {"Location": rest.removesuffix("/")})
                case _:
                    seen = {"method": self.command, "path": unquote(self.path), "body": body}
                    seen |= {"key": self.headers["X-Key"], "token": self.headers.get("Authorization", "")[7:]}
                    self.reply(404 if route == "404" else 200, json.dumps(seen))

    do_POST = do_HEAD = do_GET

    def reply(self, status, text, headers=()):
        self.send_response(status)
        for header in dict(headers).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(text.encode())


def serve():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield lambda path: {"kind": "http", "url": f"http://127.0.0.1:{server.server_port}{path}"}
        server.shutdown()


@pytest.fixture(scope="module")
def site():
    yield from serve()


@pytest.fixture
def other_site():
    yield from serve()


def test_a_request_carries_its_method_body_and_path(run, site):
    asked = "[output.method, output.body, output.path]"
    assert run(site("/é a?q=1"), asked, "eq", ["POST", "é", "/é a?q=1"], method="POST", body="é").passed
    assert run(site("/torn"), "status", "eq", 200, method="HEAD").passed


def test_a_failing_status_passes_only_when_it_is_the_one_expected(run, site):
    assert run(site("/404"), "status", "eq", 404).passed
    assert run(site("/404"), "status", "eq", 200).detail == "answered HTTP 404, expected 200"
    assert not run(site("/404"), "status", "lt", 500).passed
    assert not run(site("/404"), "output.method", "eq", "GET").passed


def test_no_answer_or_half_an_answer_fails(run, site):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        down = {"kind": "http", "url": f"http://127.0.0.1:{unused.getsockname()[1]}"}
        assert run(down, "output", "not_exists").detail == "got no response: Connection refused"
    assert "before the body ended" in run(site("/torn"), "output", "eq", "ok").detail


def test_a_dripping_server_meets_the_deadline_and_is_hung_up_on(run, site, eventually):
    threads = threading.active_count()
    assert run(site("/drip"), "status", "eq", 200, timeoutMs=300).outcome == "timeout"
    assert eventually(lambda: threading.active_count() <= threads)


def test_an_endless_body_is_cut_off(run, site):
    assert run(site("/flood"), "status", "eq", 200).passed
    assert "over 16 MiB" in run(site("/flood"), "output", "exists").detail


def test_redirects_are_followed_as_a_browser_follows_them(run, site):
    assert run(site("/302//echo"), "output.method", "eq", "GET", method="POST", body="b").passed
    assert run(site("/307//echo"), "output.body", "eq", "b", method="POST", body="b").passed
    assert "more than 20 times" in run(site("/circle"), "status", "eq", 200).detail
    assert "not http or https" in run(site("/302/file:///nowhere"), "status", "eq", 200).detail


def test_headers_follow_a_redirect_only_on_the_same_host(run, site, other_site):
    sent = "[output.key, output.token]"
    assert run(site("/302//echo"), sent, "eq", [SECRET["X-Key"], "s3cret-token"], headers=SECRET).passed
    assert run(site(f"/302/{other_site('/echo')['url']}"), sent, "eq", [None, ""], headers=SECRET).passed


def test_header_values_that_a_server_echoes_are_never_shown(run, site):
    result = run(site("/404"), "[output.key, output.token]", "eq", 1, headers=SECRET)
    shown = repr(result) + Path(result.log).read_text()
    assert "s3cret" not in shown
    assert '"token": "***"' in shown
