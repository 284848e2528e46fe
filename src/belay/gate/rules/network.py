"""Sending data to other machines."""

import os
import re

from belay.gate.hosts import host_of, is_local
from belay.gate.rules.rule import Rule
from belay.gate.shell.command import Command, Options
from belay.gate.unknown import DOWNLOAD, UNKNOWN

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
RSYNC_VALUED = """-e --rsh --exclude --include --exclude-from --include-from --files-from -f --filter --chmod --chown
    --rsync-path --port --bwlimit --timeout --log-file --link-dest --backup-dir"""
_RECEIVES = r"\btar (?:-C \S+ )?-?[a-z]{0,3}x|\bcat *>|\btee |\bdd of=|\bdocker load"
_SCP_VALUED = "-i -P -o -F -J -l -c -S"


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


def is_remote(command: Command, address: str) -> bool:
    """On a machine reached through ssh, loopback is that machine."""
    return command.scope.machine == "remote" or not is_local(address) or address.startswith(UNKNOWN)


def _urls(options: Options) -> list[str]:
    """A word that is surely a URL rules out those that may be the value of an unlisted flag."""
    given = options.operands + options.values("--url")
    return [url for url in given if "://" in url or url.startswith(("localhost", "127."))] or given


def _to_remote(command: Command, urls: list[str]) -> bool:
    # In a container, a bare name such as `api` is a service beside it.
    beside = command.scope.machine == "container"
    return any(is_remote(command, url) and not (beside and "." not in host_of(url)) for url in urls)


def _curl_writes(command: Command) -> bool:
    options = command.split(CURL_VALUED)
    method = options.value("-X --request").upper()
    sends = options.has(_CURL_UPLOAD) or (options.has(_CURL_DATA) and not options.has("-G --get"))
    writes = method not in _READS if method else sends
    return writes and not options.has("--unix-socket") and _to_remote(command, _urls(options))


def _wget_writes(command: Command) -> bool:
    options = command.split(WGET_VALUED)
    method = options.value("--method").upper()
    return (method not in _READS if method else options.has(_WGET_DATA)) and _to_remote(command, _urls(options))


def _httpie_writes(command: Command) -> bool:
    options = command.split(_HTTPIE_VALUED)
    operands = options.operands or [""]
    if len(operands) > 1 and operands[0].upper() in (*_READS, "POST", "PUT", "PATCH", "DELETE"):
        return operands[0].upper() not in _READS and _to_remote(command, operands[1:2])
    has_fields = any(re.match(r"[^=:@]*(?::=|=(?!=)|@)", item) for item in operands[1:])
    return (has_fields or options.has("--raw") or bool(command.stdin)) and _to_remote(command, operands[:1])


def _copies_away(command: Command) -> bool:
    operands = command.split(RSYNC_VALUED if command.program == "rsync" else _SCP_VALUED).operands
    if len(operands) < 2:
        return False
    return bool(re.match(r"[^/]*:", operands[-1])) or (command.program == "scp" and operands[-1] == UNKNOWN)


def _streams_away(command: Command) -> bool:
    probe = command.stdin.strip()[:4] in ("", "GET ", "HEAD", "PING", "QUIT")
    return not probe and _to_remote(command, command.split("-w -q -p -s -i").operands[:1])


def _uploads(command: Command) -> bool:
    batch = "".join(command.contents(name) or "" for name in command.split("-b").values("-b"))
    script = "\n".join([command.stdin, batch, *command.args])
    return bool(re.search(r"(?m)(?:^|;)[ \t]*+-?(?:m?put|m?delete|rm|rmdir|rename|mirror\b.{0,200} -R)\s", script))


_SENDS_DATA = "sends data to a remote server"

WRITES = [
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
]

SENDS = [
    Rule(
        "scp",
        "",
        "copies files to another machine",
        when=_copies_away,
        asks=["scp -P 22 a.txt web:"],
        passes=["scp web:/a.txt ."],
    ),
    Rule(
        "rsync",
        "",
        "copies files to another machine",
        unless="-n --list-only",
        when=_copies_away,
        asks=["rsync -a dist/ web:/srv --exclude .git"],
        passes=["rsync -a web:/srv/ copy/", "rsync -an dist/ web:/srv"],
    ),
    Rule(
        "ssh",
        "",
        "copies files to another machine",
        when=lambda command: bool(command.stdin and re.search(_RECEIVES, " ".join(command.args))),
        asks=["tar cz dist | ssh web 'tar xz -C /srv'", "ssh web 'cat > app.conf' < app.conf"],
        passes=["ssh web 'tar cz /srv' | tar xz", "echo uptime | ssh web"],
    ),
    Rule(
        "sftp ftp lftp",
        "",
        "changes files on another machine",
        when=_uploads,
        asks=["echo 'put a.txt' | sftp web"],
        passes=["echo 'get a.txt' | sftp web"],
    ),
    Rule(
        "nc ncat netcat",
        "",
        "sends data to another machine",
        unless="-l -z -U",
        when=_streams_away,
        asks=["nc files.example.com 9000 < dump.sql"],
        passes=["nc -z example.com 443", "echo ping | nc -w 1 localhost 6379"],
    ),
    Rule(
        "kubectl oc",
        "cp",
        "copies files into a cluster",
        when=lambda command: ":" in command.split("-c --container -n --namespace --context").operands[-1],
        asks=["kubectl cp a.txt web:/tmp/a.txt"],
        passes=["kubectl cp web:/tmp/a.txt a.txt"],
    ),
    Rule(
        "ssh-copy-id",
        "",
        "installs a key on another machine",
        unless="-n",
        asks=["ssh-copy-id web"],
        passes=["ssh-copy-id -n web"],
    ),
    Rule(
        "mail mailx s-nail sendmail msmtp ssmtp mutt neomutt swaks sendemail",
        "",
        "sends mail",
        unless="-bp -bv --version -V -H",
        when=lambda command: bool(command.args),
        asks=["mail -s done team@example.com < report.txt"],
        passes=["sendmail -bp", "mail"],
    ),
    Rule("git", "send-email|imap-send", "sends mail", asks=["git send-email a.patch"], passes=["git format-patch -1"]),
]
