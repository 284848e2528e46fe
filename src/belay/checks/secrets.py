"""Keep the secrets that a check is given out of what belay stores and shows of its output."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import quote, unquote

from belay.base.masking import MASK
from belay.model.check import Check

_SECRET_NAME = (
    r"(?i)token|secret|passw(?:or)?d|passphrase|credential|apikey|webhook|cookie"
    r"|(?:^|_)(?:key|pass|pat|auth|authorization|dsn|salt)(?:_|$)|_pwd$"
)
_NOT_THE_SECRET_ITSELF = r"(?i)_(?:file|path|dir|sock|name|user|username|type|mode|enabled|parallelism|tokens)$"
_URL_PASSWORD = r"://[^/\s:@]*:([^/\s]+)@"
_DOTENV_LINE = r"""(?m)^(?:export +)?(\w+) *= *["']?([^"'\s]+)"""
_SHORTEST_VARIABLE = 6
_SHORTEST_HEADER = 4
_MAX_DOTENV_BYTES = 1 << 16


class Secrets:
    """The values of secret-named variables, in *env* and the folder's .env, and of the check's HTTP headers."""

    def __init__(self, check: Check, env: Mapping[str, str], folder: Path) -> None:
        variables = [*env.items(), *_dotenv(folder)]
        values = {*_of_variables(variables), *_of_headers(check.probe.get("headers", {}).values())}
        spellings = {spelling for value in values for spelling in _spellings(value)}
        self._longest_first = sorted(spellings, key=len, reverse=True)

    def mask(self, text: str) -> str:
        for secret in self._longest_first:
            text = text.replace(secret, MASK)
        return text

    def mask_name(self, test: str) -> str:
        """Mask a test's name, except for a password such as `postgres`, which is only a word there."""
        for secret in self._longest_first:
            if not secret.isalpha():
                test = test.replace(secret, MASK)
        return test


def _of_variables(variables: Iterable[tuple[str, str]]) -> list[str]:
    values = []
    for name, value in variables:
        if "://" in value:
            values += re.findall(_URL_PASSWORD, value)
        if re.search(_SECRET_NAME, name) and not re.search(_NOT_THE_SECRET_ITSELF, name):
            values += [value.strip(), *value.splitlines()]
    return [value for value in values if len(value) >= _SHORTEST_VARIABLE]


def _of_headers(values: Iterable[str]) -> list[str]:
    """A server may echo a header whole, or only the token in `Bearer TOKEN`."""
    parts = [part for value in values for part in (value.strip(), *value.split()[-1:])]
    return [part for part in parts if len(part) >= _SHORTEST_HEADER]


def _spellings(value: str) -> set[str]:
    in_json = json.dumps(value)[1:-1]
    return {value, in_json, in_json.replace("/", r"\/"), quote(value, safe="", errors="replace"), unquote(value)}


def _dotenv(folder: Path) -> list[tuple[str, str]]:
    path = folder / ".env"
    try:
        if not path.is_file():
            return []
        with path.open(encoding="utf-8", errors="replace") as file:
            return re.findall(_DOTENV_LINE, file.read(_MAX_DOTENV_BYTES))
    except OSError:
        return []
