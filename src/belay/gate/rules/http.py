"""HTTP clients: what they send, and what they fetch."""

import re

from belay.gate.rules.rule import Rule, reaches_out
from belay.shell.command import Command
from belay.shell.http_clients import CURL_DATA, CURL_UPLOAD, CURL_VALUED, HTTPIE_VALUED, WGET_DATA, WGET_VALUED, urls_in

_READS = ("GET", "HEAD", "OPTIONS", "PROPFIND")


def _curl_writes(command: Command) -> bool:
    options = command.split(CURL_VALUED)
    method = options.value("-X --request").upper()
    sends = options.has(CURL_UPLOAD) or (options.has(CURL_DATA) and not options.has("-G --get"))
    writes = method not in _READS if method else sends
    return writes and not options.has("--unix-socket") and reaches_out(command, urls_in(options))


def _wget_writes(command: Command) -> bool:
    options = command.split(WGET_VALUED)
    method = options.value("--method").upper()
    return (method not in _READS if method else options.has(WGET_DATA)) and reaches_out(command, urls_in(options))


def _httpie_writes(command: Command) -> bool:
    options = command.split(HTTPIE_VALUED)
    operands = options.operands or [""]
    if len(operands) > 1 and operands[0].upper() in (*_READS, "POST", "PUT", "PATCH", "DELETE"):
        return operands[0].upper() not in _READS and reaches_out(command, operands[1:2])
    has_fields = any(re.match(r"[^=:@]*(?::=|=(?!=)|@)", item) for item in operands[1:])
    return (has_fields or options.has("--raw") or bool(command.stdin)) and reaches_out(command, operands[:1])


def _grpc_writes(command: Command) -> bool:
    """A call has no method to go by, only its name."""
    changes = r"[./](?:Create|Update|Delete|Remove|Set|Put|Send|Publish|Cancel)\w*$"
    return (
        len(command.args) > 1
        and bool(re.search(changes, command.args[-1][-200:]))
        and reaches_out(command, command.args[-2:-1])
    )


_SENDS_DATA = "sends data to a remote server"

RULES = [
    Rule(
        "curl",
        "",
        _SENDS_DATA,
        when=_curl_writes,
        asks=["curl -sd a=b example.com", "curl -X DELETE $API/items/1"],
        passes=["curl -G -d q=a https://example.com", "curl -X POST localhost:$PORT/a", "curl -D - https://a.example"],
    ),
    Rule(
        "wget",
        "",
        _SENDS_DATA,
        when=_wget_writes,
        asks=["wget --method=DELETE https://example.com/a"],
        passes=["wget https://example.com/a", "wget --post-data a=b http://127.0.0.1/"],
    ),
    Rule(
        "http https httpie xh xhs curlie",
        "",
        _SENDS_DATA,
        unless="--offline",
        when=_httpie_writes,
        asks=["http example.com/a name=b", "xh delete example.com/a"],
        passes=["http example.com/a q==b Accept:text/html", "http PUT :3000/a b=c"],
    ),
    Rule(
        "grpcurl",
        "",
        _SENDS_DATA,
        when=_grpc_writes,
        asks=["grpcurl api.example.com:443 a.Users/DeleteUser"],
        passes=["grpcurl -d {} api.example.com:443 a.Users/GetUser", "grpcurl localhost:50051 a.Users/DeleteUser"],
    ),
]
