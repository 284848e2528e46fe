"""HTTP clients: what they send, and what they fetch."""

import os
import re

from belay.gate.rules.rule import Rule, reaches_out
from belay.gate.shell.command import Command, Options
from belay.gate.unknown import DOWNLOAD

_READS = ("GET", "HEAD", "OPTIONS", "PROPFIND")
_CURL_DATA = "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json"
_CURL_UPLOAD = "-F --form --form-string -T --upload-file"
CURL_VALUED = f"""{_CURL_DATA} {_CURL_UPLOAD} -X --request --url -H --header -o --output -u --user -A --user-agent
    -b --cookie -c --cookie-jar -e --referer -m --max-time -w --write-out -x --proxy -K --config -D --dump-header
    -E --cert -r --range -C --continue-at -U --proxy-user -y -Y -z -Q --quote --key --cacert --capath --retry
    --retry-delay --retry-max-time --connect-timeout --resolve --connect-to --unix-socket --max-redirs --limit-rate
    --oauth2-bearer --aws-sigv4 --output-dir --proto --interface --noproxy --mail-from --mail-rcpt --url-query
    --trace --trace-ascii --stderr --netrc-file --max-filesize --variable --cert-type --pass --ciphers"""
_WGET_DATA = "--post-data --post-file --body-data --body-file"
WGET_VALUED = f"""{_WGET_DATA} --method --header -O --output-document -o -P --directory-prefix -T --timeout -t --tries
    -U --user-agent --user --password -w --wait -e -i --load-cookies --save-cookies"""
_HTTPIE_VALUED = "-a --auth -A --auth-type -o --output -p --print --session --timeout --verify --raw --pretty --cert"


def download(command: Command) -> str:
    """Return what an HTTP client would print, and note the files that it would save."""
    options = command.split({"curl": CURL_VALUED, "wget": WGET_VALUED}.get(command.program, _HTTPIE_VALUED))
    urls = _urls(options)
    names = options.values("-O --output-document" if command.program == "wget" else "-o --output")
    if not names and (command.program == "wget" or options.has("-O --remote-name")):
        names = [os.path.join(options.value("-P"), url.partition("?")[0].rpartition("/")[2]) for url in urls]
    for name in names:
        command.scope.write(name, DOWNLOAD)
    return DOWNLOAD if not names or "-" in names or "/dev/stdout" in names else ""


def _urls(options: Options) -> list[str]:
    """A word that is surely a URL rules out those that may be the value of an unlisted flag."""
    given = options.operands + options.values("--url")
    return [url for url in given if "://" in url or url.startswith(("localhost", "127."))] or given


def _curl_writes(command: Command) -> bool:
    options = command.split(CURL_VALUED)
    method = options.value("-X --request").upper()
    sends = options.has(_CURL_UPLOAD) or (options.has(_CURL_DATA) and not options.has("-G --get"))
    writes = method not in _READS if method else sends
    return writes and not options.has("--unix-socket") and reaches_out(command, _urls(options))


def _wget_writes(command: Command) -> bool:
    options = command.split(WGET_VALUED)
    method = options.value("--method").upper()
    return (method not in _READS if method else options.has(_WGET_DATA)) and reaches_out(command, _urls(options))


def _httpie_writes(command: Command) -> bool:
    options = command.split(_HTTPIE_VALUED)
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
