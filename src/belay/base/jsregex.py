"""JavaScript regular expressions, as `new RegExp(pattern)` reads them, matched under a time limit."""

import re
from functools import lru_cache

MAX_SIZE = 100_000

_WORD = "0-9A-Z_a-z"
_SETS = {
    "d": "0-9",
    "w": _WORD,
    "s": r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff",
}
_ASSERTIONS = {"^": r"\A", "$": r"\Z", r"\b": r"(?a:\b)", r"\B": r"(?a:\B)"}
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_ESCAPE = r"\\(?:x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|c[A-Za-z]|[0-3][0-7]{0,2}|[4-7][0-7]?|[^c])"
_TOKEN = rf"""(?sx)
    (?P<repeat> (?: [*+?] | \{{ (?P<least>[0-9]+) (?:,(?P<most>[0-9]*))? \}} ) \?? )
  | (?P<open> \( (?: \? (?: [:=!] | <[=!] | <(?P<name>(?!\d)[\w$]+)> ) )? )
  | (?P<set> \[ (?:[^\]\\]|\\.)*+ (?P<closed>\])? )
  | {_ESCAPE} | .
"""


class BadPattern(ValueError):
    """JavaScript would refuse this pattern, or it is too large to compile."""


def search(pattern: str, text: str, *, ignore_case: bool = False, timeout_s: float = 0.1) -> bool:
    """Say whether *pattern* is found anywhere in *text*. Raises BadPattern, or TimeoutError after *timeout_s*."""
    import regex

    try:
        compiled = regex.compile(_translated(pattern), regex.V1 | (regex.I if ignore_case else 0))
    except regex.error as error:
        raise BadPattern(str(error).partition(" at position")[0]) from None
    except RecursionError:
        raise BadPattern("groups are nested too deeply") from None
    return compiled.search(_code_units(text), timeout=timeout_s) is not None


def _code_units(text: str) -> str:
    """Split each character beyond U+FFFF in two, as JavaScript sees it."""

    def halves(match: re.Match[str]) -> str:
        high, low = divmod(ord(match[0]) - 0x10000, 0x400)
        return chr(0xD800 + high) + chr(0xDC00 + low)

    return text if text.isascii() else re.sub("[\U00010000-\U0010ffff]", halves, text)


@lru_cache(maxsize=256)
def _translated(pattern: str) -> str:
    if len(pattern) > MAX_SIZE:
        raise BadPattern(f"longer than {MAX_SIZE:,} characters")
    return "(?-f)" + _Translation(_code_units(pattern)).run()  # without -f, ignoring case would equate ß and ss


class _Translation:
    """One pass over a pattern. Every literal is written as an escape, so no syntax of Python's own gets through."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.at = 0
        groups = [token for token in re.finditer(_TOKEN, pattern) if token[0] == "(" or token["name"]]
        self.numbers = {token.start(): number for number, token in enumerate(groups, 1)}
        self.names = {token["name"]: number for number, token in enumerate(groups, 1) if token["name"]}
        if len(self.names) < sum(bool(token["name"]) for token in groups):
            raise BadPattern("two groups have the same name")
        self.open: list[tuple[re.Match[str], int]] = []  # each unclosed group, and the size before it
        self.size = 0  # the regex library compiles x{n} to n copies of x
        self.repeatable = 0  # the size of what a quantifier here would repeat

    def run(self) -> str:
        tokens = re.compile(_TOKEN)
        pieces = []
        while token := tokens.match(self.pattern, self.at):
            self.at = token.end()
            pieces.append(self.piece(token))
        if self.open:
            raise BadPattern("a group is not closed")
        return "".join(pieces)

    def piece(self, token: re.Match[str]) -> str:
        if token["repeat"]:
            return self.repeat(token)
        self.repeatable = 0
        if token["open"]:
            if token[0] == "(" and self.pattern.startswith("?", self.at):
                raise BadPattern(f"JavaScript has no group that starts with (?{self.pattern[self.at + 1 :][:1]}")
            self.open.append((token, self.size))
            return "(" if token["name"] else token[0]
        if token[0] == "|" or token[0] in _ASSERTIONS:
            return _ASSERTIONS.get(token[0], "|")
        self.size += 1
        if token[0] == ")":
            if not self.open:
                raise BadPattern("a ) closes no group")
            opener, size_before = self.open.pop()
            self.repeatable = 0 if opener[0] in ("(?<=", "(?<!") else self.size - size_before
            return ")"
        self.repeatable = 1
        return self.reference(token.start()) or self.atom(token)

    def repeat(self, token: re.Match[str]) -> str:
        if not self.repeatable:
            raise BadPattern(f"{token[0]} has nothing to repeat")
        least = float(token["least"] or 1)
        if token["most"] and float(token["most"]) < least:
            raise BadPattern(f"{token[0]} is out of order")
        self.size += self.repeatable * int(min(max(least - 1, 0), MAX_SIZE))
        if self.size > MAX_SIZE:
            raise BadPattern(f"it repeats more than {MAX_SIZE:,} times")
        self.repeatable = 0
        return token[0]

    def reference(self, start: int) -> str | None:
        """Translate the back reference at *start*, if there is one. A group that has not matched counts as empty."""
        match = re.compile(r"\\(?:([1-9][0-9]{0,8})|k(?:<([\w$]+)>)?)").match(self.pattern, start)
        if not match or (int(match[1]) > len(self.numbers) if match[1] else not self.names):
            return None
        number = int(match[1]) if match[1] else self.names.get(match[2])
        if not number:
            raise BadPattern(f"{match[0]} names no group")
        self.at = match.end()
        inside_it = any(self.numbers.get(opener.start()) == number for opener, _ in self.open)
        return "(?:)" if inside_it else rf"(?:(?({number})\g<{number}>))"

    def atom(self, token: re.Match[str]) -> str:
        if token["closed"]:
            return _set(token[0][1:-1])
        if token["set"]:
            raise BadPattern("a [ is not closed")
        if token[0] == "\\" and self.at == len(self.pattern):
            raise BadPattern("it ends in a backslash")
        return r"[^\n\r\u2028\u2029]" if token[0] == "." else _member(token[0])


def _set(body: str) -> str:
    negated = body.startswith("^")
    one = rf"(\\c[0-9_]|{_ESCAPE}|.)"
    members = []
    for first, last in re.findall(rf"(?s){one}(?:-{one})?", body[negated:]):
        ends = [_member(end) for end in (first, last) if end]
        if any(end.startswith("[") for end in ends):
            members.append(r"\-".join(ends))
        elif ends != sorted(ends):
            raise BadPattern(f"the range {first}-{last} is out of order")
        else:
            members.append("-".join(ends))
    if not members:
        return "(?s:.)" if negated else "(?:(?!))"
    # As a look-ahead, because the regex library misreads a negated set that holds both a class and its opposite.
    return f"(?:(?![{''.join(members)}])(?s:.))" if negated else f"[{''.join(members)}]"


def _member(token: str) -> str:
    """Translate one character, or a class such as \\d, to a form that means the same inside and outside a set."""
    if len(token) == 1:
        return rf"\u{ord(token):04x}"
    kind, rest = token[1], token[2:]
    if kind in "dDsSwW":
        return f"[{'^' if kind.isupper() else ''}{_SETS[kind.lower()]}]"
    if kind in "01234567":
        return _member(chr(int(token[1:], 8)))
    if rest:
        return _member(chr(ord(rest) % 32 if kind == "c" else int(rest, 16)))
    return _member(_CONTROLS.get(kind, kind))
