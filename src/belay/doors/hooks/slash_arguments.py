"""Read what the user typed after a slash command: free text, then flags. No shell is involved."""

# ruff: noqa: RUF001 - editors and phones put these dashes and quotes in place of the plain ones

import difflib
import re
import shlex
from collections.abc import Mapping

from belay.base.durations import is_duration
from belay.base.errors import UsageError
from belay.base.text import one_line

MAX_CHARS = 100_000

_LONG_DASH = "[—–]"
_ANY_DASH = "[-‐‑−—–]"
_CLOSING_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’"}

# The free text, as quoted spans and words that look like flags. A flag inside a span is part of the text.
# A span opens before a word and closes after one, so that a stray quote, as in 27", cannot hide the real flags.
_TEXT_TOKEN = re.compile(
    rf"""
      ```.*?```
    | (?<!\w) (?P<quote>["`]) (?:(?!(?P=quote)).)*+ (?<![\s=]) (?P=quote) (?!\w)
    | “[^”“]*”
    | (?<!\S) (?P<flag> (?P<dashes>{_ANY_DASH}+) (?P<name>[a-z][a-z_‐‑-]*+) ) (?= [\s=:"“0-9] | $ )
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)

# The quoting among the flags that a shell would read otherwise than it is meant, after the quoting that it reads well.
_QUOTING = re.compile(
    r"""
      (?P<stray> (?<=\w) ["'] )
    | (?P<straight> \\. | "(?:[^"\\]|\\.)*+" | '[^']*' )
    | (?<=[\s=]) (?P<other> “[^”“]*” | ‘[^’‘]*’ | `[^`]*` ) (?!\S)
    """,
    re.VERBOSE | re.DOTALL,
)


def split(typed: str, flags: Mapping[str, bool]) -> tuple[str, dict[str, list[str]]]:
    """Return the free text, exactly as typed, and the values of each flag. *flags* says which take a value.

    What looks like a slip for one of the flags is refused, since it would otherwise be lost in the text.
    """
    if len(typed) > MAX_CHARS:
        raise UsageError(f"that is more than {MAX_CHARS:,} characters. Put the detail in a file and name it.")
    start = _start_of_flags(typed, flags)
    return _unquoted(typed[:start].strip()), _flag_values(typed[start:], flags)


def _start_of_flags(typed: str, flags: Mapping[str, bool]) -> int:
    for token in _TEXT_TOKEN.finditer(typed):
        if not token["flag"]:
            continue
        after = typed[token.end() : token.end() + 40]
        stands_alone = re.match(r"[\s=]|$", after)
        if stands_alone and _with_plain_dashes(token["flag"]) in flags:
            return token.start()
        if intended := _intended_flag(token["dashes"], token["name"], after, flags):
            word = one_line(token["flag"] + re.split(r"[\s=]", after)[0], 40)
            raise UsageError(f"{word} is not a flag. Write {intended}, or put the text around it in double quotes.")
    return len(typed)


def _intended_flag(dashes: str, name: str, after: str, flags: Mapping[str, bool]) -> str | None:
    """Return the flag that *name* is probably a slip for. *after* is the text that follows it."""
    by_letters = {_letters(flag): flag for flag in flags}
    if exact := by_letters.get(_letters(name)):
        return exact
    if dashes == "-":  # most likely another program's option
        return None
    next_word = after.split()[:1]
    if split_in_two := by_letters.get(_letters(name + "".join(next_word))):
        return split_in_two
    close = difflib.get_close_matches(f"--{name.lower()}", flags, n=1, cutoff=0.85)
    return close[0] if close else None


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def _with_plain_dashes(word: str) -> str:
    return re.sub(f"^{_LONG_DASH}", "--", word)


def _unquoted(text: str) -> str:
    closing = _CLOSING_QUOTES.get(text[:1])
    if closing and text.find(closing, 1) == len(text) - 1:
        return text[1:-1]
    return text


def _flag_values(text: str, flags: Mapping[str, bool]) -> dict[str, list[str]]:
    """Read *text*, which starts with a flag. A switch gets an empty value."""
    groups: list[tuple[str, list[str]]] = []
    for word in _words(text):
        name, equals, value = _with_plain_dashes(word).partition("=")
        if name in flags:
            groups.append((name, [value] if equals else []))
        elif groups:
            groups[-1][1].append(word)
    given: dict[str, list[str]] = {}
    for name, words in groups:
        given.setdefault(name, []).append(_value(name, words, flags))
    return given


def _value(name: str, words: list[str], flags: Mapping[str, bool]) -> str:
    """Return the value of the flag *name*, from the *words* between it and the next flag."""
    if not flags[name]:
        if words:
            raise _unexpected(words[0], flags)
        return ""
    if not words or words[0] == "--":
        raise UsageError(f"{name} needs a value.")
    value = " ".join(words)
    if len(words) > 1 and not is_duration(value):
        raise _unexpected(words[1], flags)
    return value


def _unexpected(word: str, flags: Mapping[str, bool]) -> UsageError:
    hint = "text goes before the flags, and a value with spaces needs quotes"
    if _with_plain_dashes(word).startswith("--"):
        intended = _intended_flag("--", word.lstrip("-").partition("=")[0], "", flags)
        hint = f"the flags are {', '.join(flags)}, and a value with spaces needs quotes"
        if intended:
            hint = f"write {intended}, or put a value with spaces in quotes"
    return UsageError(f"did not expect '{one_line(word, 40)}': {hint}.")


def _words(text: str) -> list[str]:
    """Split as a shell would, with no expansion.

    Curly quotes and backticks around a value work like straight ones, and a quote that ends a word, as in don't or
    27", is part of it.
    """
    try:
        return shlex.split(_QUOTING.sub(_as_shell_quoting, text))
    except ValueError as error:
        raise UsageError(f"cannot read the flags: {str(error).lower()}. Check the quotes.") from error


def _as_shell_quoting(found: re.Match[str]) -> str:
    if found["stray"]:
        return "\\" + found["stray"]
    if found["other"]:
        return shlex.quote(found["other"][1:-1])
    return found["straight"]
