"""The options of curl, wget and HTTPie, and what these would print or save."""

import os

from belay.shell.command import Command, Options
from belay.shell.unknown import DOWNLOAD

CURL_DATA = "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json"
CURL_UPLOAD = "-F --form --form-string -T --upload-file"
CURL_VALUED = f"""{CURL_DATA} {CURL_UPLOAD} -X --request --url -H --header -o --output -u --user -A --user-agent
    -b --cookie -c --cookie-jar -e --referer -m --max-time -w --write-out -x --proxy -K --config -D --dump-header
    -E --cert -r --range -C --continue-at -U --proxy-user -y -Y -z -Q --quote --key --cacert --capath --retry
    --retry-delay --retry-max-time --connect-timeout --resolve --connect-to --unix-socket --max-redirs --limit-rate
    --oauth2-bearer --aws-sigv4 --output-dir --proto --interface --noproxy --mail-from --mail-rcpt --url-query
    --trace --trace-ascii --stderr --netrc-file --max-filesize --variable --cert-type --pass --ciphers"""
WGET_DATA = "--post-data --post-file --body-data --body-file"
WGET_VALUED = f"""{WGET_DATA} --method --header -O --output-document -o -P --directory-prefix -T --timeout -t --tries
    -U --user-agent --user --password -w --wait -e -i --load-cookies --save-cookies"""
HTTPIE_VALUED = "-a --auth -A --auth-type -o --output -p --print --session --timeout --verify --raw --pretty --cert"


def download(command: Command) -> str:
    """Return what an HTTP client would print, and note the files that it would save."""
    options = command.split({"curl": CURL_VALUED, "wget": WGET_VALUED}.get(command.program, HTTPIE_VALUED))
    urls = urls_in(options)
    names = options.values("-O --output-document" if command.program == "wget" else "-o --output")
    if not names and (command.program == "wget" or options.has("-O --remote-name")):
        names = [os.path.join(options.value("-P"), url.partition("?")[0].rpartition("/")[2]) for url in urls]
    for name in names:
        command.scope.write(name, DOWNLOAD)
    return DOWNLOAD if not names or "-" in names or "/dev/stdout" in names else ""


def urls_in(options: Options) -> list[str]:
    """A word that is surely a URL rules out those that may be the value of an unlisted flag."""
    given = options.operands + options.values("--url")
    return [url for url in given if "://" in url or url.startswith(("localhost", "127."))] or given
