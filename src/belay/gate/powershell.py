"""Tell whether PowerShell or cmd code may change something. The gate has no parser for either."""

import re

# Cmdlets are named Verb-Noun, and these verbs only look, compute or print.
_READING_VERBS = """get select where foreach sort group measure compare test resolve split join convertto convertfrom
    convert write read find search show wait import push pop new"""
_HARMLESS = """set-location set-variable set-strictmode out-string out-null out-host format-table format-list
    format-wide start-sleep add-type add-member"""
_WEB = ("invoke-webrequest", "invoke-restmethod", "iwr", "irm")
_ALIASES = "rm rd ri del erase rmdir mv mi move ren cp copy cpi clc sc iex kill taskkill format robocopy diskpart reg"
# A command's name stands at the start of a statement, a pipeline's stage, a block or a value.
_COMMAND = r"(?m)(?:^|[;|&{(=])[ \t]*+([a-z][\w-]*+)(?![.:\\/])"


def change_in(code: str) -> str:
    """Return the first command in *code* that is not known to be harmless, or ""."""
    plain = re.sub(r"'[^']*+'|\"[^\"$]*+\"", "''", code)
    sends = re.search(r"(?i)-(?:body|infile|outfile|form|method\s+(?!get\b))", plain)
    for match in re.finditer(_COMMAND, plain, re.IGNORECASE):
        name = match[1].lower()
        if name in _WEB:
            if sends:
                return match[1]
        elif name in _ALIASES.split() or _is_changing_cmdlet(match[1]):
            return match[1]
    call = re.search(r"(?i)(?:::|\.)(?:Delete|Move|WriteAll\w+)\(", plain)
    return call[0].strip(":.(") if call else ""


def _is_changing_cmdlet(name: str) -> bool:
    """A program such as `docker-compose` has a hyphen too, but it is in lower case and starts with no such verb."""
    verb, hyphen, _ = name.lower().partition("-")
    is_cmdlet = name[0].isupper() or verb in ("remove", "clear", "set", "move", "stop", "invoke", "format", "out")
    return bool(hyphen) and is_cmdlet and verb not in _READING_VERBS.split() and name.lower() not in _HARMLESS.split()
