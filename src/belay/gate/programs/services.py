"""What a program does to a hosted service, through that service's library or over HTTP."""

import re
from collections.abc import Iterator

from belay.gate.hosts import host_of, is_local
from belay.gate.programs.modules import IMPORTS_END
from belay.gate.programs.snippet import masked
from belay.gate.settings import settings_of
from belay.shell.scope import Scope

# Libraries whose every call goes to another machine. Their methods are judged by their verbs.
_CLIENTS = """boto3 aioboto3 aws-sdk google.cloud google-cloud googleapiclient googleapis azure firebase_admin
    firebase-admin supabase huggingface_hub octokit github gitlab gh-pages stripe twilio sendgrid resend slack_sdk slack
    smtplib nodemailer paramiko fabric ssh2 node-ssh ftplib basic-ftp kubernetes cloudflare cloudinary algoliasearch
    pinecone notion_client notionhq gspread jira tweepy minio simple-git git"""
_PYTHON_IMPORT = r"(?m)(?:^|;)[ \t]*+(?:import|from) ([\w., ]++)"
_SCRIPT_IMPORT = r"""(?:from |require\(|import\()["']@?([\w-]+)"""
_CHANGES = r"""(?x) (?<![\w]) (?:
      (?: (?:batch_)?delete | destroy | terminate | purge | upload | publish | deploy | send (?!\() ) (?:[_A-Z]\w*)?
    | (?: put | create | update | modify | remove | stop ) (?: _ | (?=[A-Z]) )
      (?i: object | bucket | item | release | issue | comment | pull | repo | user | instance | stack | function ) \w*
    | (?:Delete|Put|Update|Terminate|Send|Publish) \w* Command
    | sendmail | stor(?:binary|lines) | exec_command | (?:chat_)?postMessage
    | (?<=s\.) create | (?<=origin\.) push | (?<=git\.) push ) (?=\()"""
_STAND_IN = r"localhost|127\.0\.0\.1|endpoint_url|(?i:\bmoto\b|mock|emulator|localstack|\.listen\()"
_VARIABLE = r"""(?:environ|getenv|ENV)(?:\.get)?[\[(]["'](\w+)["']|\benv\.(\w+)"""
# An address that is assigned, or is a setting's default. Any other may be mere data.
_BASE = r"""(?x) (?: = | \|\| | \?\? | baseU[Rr][Ll]: | [A-Z]["'], ) \ ?f? ["'`] (https?://[^\s"'`]+)
    | \bhostname: \ ? ["'] ([\w.-]+)"""


def library_calls(code: str, scope: Scope) -> Iterator[list[str]]:
    """Yield a command for each method that changes a service, if the program imports a service's library."""
    head = code[:IMPORTS_END]
    if not any(client in head for client in _CLIENTS.split()):
        return
    imported = ",".join([*re.findall(_PYTHON_IMPORT, head), *re.findall(_SCRIPT_IMPORT, head)]).split(",")
    names = {name for each in imported for name in _spellings(each.strip().partition(" ")[0])}
    client = min(names.intersection(_CLIENTS.split()), default="")
    if not client or has_stand_in(code):
        return
    addresses = named_addresses(code, scope)
    if addresses and all(map(is_local, addresses)):
        return
    blanked = masked(code)
    for method in dict.fromkeys(re.findall(_CHANGES, blanked)):
        if not re.search(rf"\b(?:def|function) {method}\(", blanked):
            yield ["library", client, method]


def has_stand_in(code: str) -> bool:
    """Tell whether *code* shows a sign of talking to this machine, or to a mock, in place of a real service."""
    return re.search(_STAND_IN, code) is not None


def _spellings(module: str) -> tuple[str, str]:
    parts = module.split(".")
    return parts[0], ".".join(parts[:2])


def named_addresses(code: str, scope: Scope) -> list[str]:
    """Return the web addresses that a program names, in its text or through its settings. They hold no secrets."""
    variables = {"".join(name) for name in re.findall(_VARIABLE, code)[:50]}
    settings = settings_of(scope) if variables else {}
    values = [scope.get(name) or settings.get(name, "") for name in sorted(variables)]
    configured = [value for value in values if value.startswith(("http://", "https://"))]
    written = ["".join(found) for found in re.findall(_BASE, code)[:50]]
    return [f"https://{host_of(address)}" for address in configured or written]
