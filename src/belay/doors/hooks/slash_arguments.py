"""Read what the user typed after a slash command: free text, then flags. No shell is involved."""

import difflib
import re
import shlex
from collections.abc import Mapping

from belay.base.errors import UsageError
from belay.base.text import one_line

MAX_CHARS = 100_000

# A flag starts a word. Inside `code` or "quotes" it is part of the text, and editors turn -- into a long dash.
_TOKEN = re.compile(r'`[^`]*`|"[^"]*"|“[^”“]*”|(?<!\S)(?:--|[—–])([a-z][a-z-]*)(?![^\s=])')  # noqa: RUF001
_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’"}  # noqa: RUF001


def split(typed: str, flags: Mapping[str, bool]) -> tuple[str, dict[str, list[str]]]:
    """Return the free text, exactly as typed, and the values of each flag. *flags* says which take a value."""
    if len(typed) > MAX_CHARS:
        raise UsageError(f"that is more than {MAX_CHARS:,} characters. Put the detail in a file and name it.")
    for token in _TOKEN.finditer(typed):
        if (name := f"--{token[1]}") in flags:
            return _unquoted(typed[: token.start()].strip()), _values(typed[token.start() :], flags)
        if token[1] and (meant := difflib.get_close_matches(name, flags, n=1, cutoff=0.85)):
            raise UsageError(f"{name} is not a flag. Write {meant[0]}, or put the text around it in double quotes.")
    return _unquoted(typed.strip()), {}


def _unquoted(text: str) -> str:
    closing = _QUOTES.get(text[:1])
    return text[1:-1] if closing and text.find(closing, 1) == len(text) - 1 else text


def _values(text: str, flags: Mapping[str, bool]) -> dict[str, list[str]]:
    given: dict[str, list[str]] = {}
    words = iter(_words(text))
    for word in words:
        name, equals, value = re.sub("^[—–]", "--", word).partition("=")  # noqa: RUF001
        if name not in flags or (equals and not flags[name]):
            hint = f"the flags are {', '.join(flags)}" if name.startswith("--") else "text goes before the flags"
            raise UsageError(f"did not expect '{one_line(word, 40)}': {hint}, and a value with spaces needs quotes.")
        if flags[name] and not equals and (value := next(words, "--")).partition("=")[0] in (*flags, "--"):
            raise UsageError(f"{name} needs a value.")
        given.setdefault(name, []).append(value)
    return given


def _words(text: str) -> list[str]:
    """Split as a shell would, with no expansion. Curly quotes and backticks around a value work like straight ones."""
    around_value = r"""("(?:[^"\\]|\\.)*+"|'[^']*')|(?<=[\s=])(?:“([^”“]*)”|‘([^’‘]*)’|`([^`]*)`)(?!\S)"""  # noqa: RUF001
    straight = re.sub(
        around_value, lambda found: found[1] or shlex.quote(found[found.lastindex or 0]), text, flags=re.S
    )
    try:
        return shlex.split(straight)
    except ValueError as error:
        raise UsageError(f"cannot read the flags: {str(error).lower()}. Check the quotes.") from error
