"""Copying files to other machines, and mail."""

import re

from belay.gate.rules.rule import Rule, reaches_out
from belay.shell.command import Command
from belay.shell.unknown import UNKNOWN

RSYNC_VALUED = """-e --rsh --exclude --include --exclude-from --include-from --files-from -f --filter --chmod --chown
    --rsync-path --port --bwlimit --timeout --log-file --link-dest --backup-dir"""
_RECEIVES = r"\btar (?:-C \S+ )?-?[a-z]{0,3}x|\bcat *>|\btee |\bdd of=|\bdocker load"
_SCP_VALUED = "-i -P -o -F -J -l -c -S"


def _copies_away(command: Command) -> bool:
    operands = command.split(RSYNC_VALUED if command.program == "rsync" else _SCP_VALUED).operands
    if len(operands) < 2:
        return False
    return bool(re.match(r"[^/]*:", operands[-1])) or (command.program == "scp" and operands[-1] == UNKNOWN)


def _streams_away(command: Command) -> bool:
    probe = command.stdin.strip()[:4] in ("", "GET ", "HEAD", "PING", "QUIT")
    return not probe and reaches_out(command, command.split("-w -q -p -s -i").operands[:1])


def _uploads(command: Command) -> bool:
    batch = "".join(command.contents(name) or "" for name in command.split("-b").values("-b"))
    script = "\n".join([command.stdin, batch, *command.args])
    return bool(re.search(r"(?m)(?:^|;)[ \t]*+-?(?:m?put|m?delete|rm|rmdir|rename|mirror\b.{0,200} -R)\s", script))


RULES = [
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
        "sftp ftp lftp smbclient",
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
    Rule(
        "library",  # how `programs` reports a call into a service's library
        "",
        "changes something on another machine",
        when=lambda command: bool(command.scope.via),
        asks=["python -c 'import boto3; bucket.objects.all().delete()'"],
        passes=["python -c 'import boto3; s3.list_buckets()'"],
    ),
    Rule("git", "send-email|imap-send", "sends mail", asks=["git send-email a.patch"], passes=["git format-patch -1"]),
]
