"""Find the parts of a call, and work out the strings in them, by patterns that suit several languages."""

import re
from bisect import bisect, insort
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from belay.shell.scope import MAX_FILE, Scope
from belay.shell.unknown import UNKNOWN
from belay.shell.words import unescape

Span = tuple[int, int]

MAX_SPAN = 2000  # how far a call's arguments are read
LITERAL = r"""(?s)'''.*?(?:'''|\Z)|\"\"\".*?(?:\"\"\"|\Z)|'(?:[^'\\\n]|\\.)*+'?|"(?:[^"\\\n]|\\.)*+"?|`[^`]*+`?"""
_PLAIN_TEXT = r"""f?(["'`])[^"'`]*\1\s*"""
_COMMENT = r"#[^\n]*|(?<!\S)//[^\n]*"
# A loop's variable is taken to be the first item of a list, or the pattern that a search is given.
_OTHER_BINDINGS = (
    r"for (?:\((?:const|let) )?(?P<name>\w++) (?:in|of) \[(?P<value>[^],]{1,300})",
    r"for (?P<name>\w++) in (?P<value>[^\n:]{0,300}?glob\([^\n:,]{1,300})",
    r"with (?P<value>[^\n]{1,300}?) as (?P<name>\w++):",
)
_HOME = r"Path\.home\(\)|homedir\(\)|Dir\.home|env\.HOME|ENV\{HOME\}"


def masked(code: str) -> str:
    """Blank the strings and comments, so that a mention is never taken for a call. Nothing moves."""
    return re.sub(f"{LITERAL}|{_COMMENT}", lambda match: match[0][0].strip("#/").ljust(len(match[0])), code)


class Snippet:
    def __init__(self, code: str, scope: Scope) -> None:
        self.code = code
        self.scope = scope
        self.masked = masked(code)

    def arguments(self, start: int) -> list[Span]:
        """Return the arguments of the call whose bracket opens just before *start*."""
        spans, depth, limit = [], 0, min(start + MAX_SPAN, len(self.code))
        for mark in re.compile(r"[][(){},;]").finditer(self.masked, start, limit):
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
            if depth < 0 or (depth == 0 and mark[0] in ",;"):
                spans.append((start, mark.start()))
                start = mark.end()
                if mark[0] != ",":
                    return spans
        return [*spans, (start, limit)]

    def receiver(self, end: int) -> Span:
        """Find the expression before the dot in `x.call(`."""
        if self.masked[end - 1 : end] != ".":
            return end, end
        at, depth = end - 1, 0
        while at > max(end - 300, 0):
            char = self.masked[at - 1]
            depth += (char in ")]") - (char in "([")
            if depth < 0 or (depth == 0 and not (char.isalnum() or char in "._([")):
                break
            at -= 1
        return at, end - 1

    def resolved(self, span: Span) -> Span:
        """Follow a variable to what was last assigned to it."""
        return self._last_value(self.masked[slice(*span)].strip(), span) or span

    def _last_value(self, name: str, before: Span) -> Span | None:
        values = self._assigned.get(name, [])
        count = bisect(values, before)
        return values[count - 1] if count else None

    @cached_property
    def _assigned(self) -> dict[str, list[Span]]:
        assigned: dict[str, list[Span]] = {}
        for match in re.finditer(r"(?<![\w.(])(\w++) *=(?!=) *(?=(\[[^]]{0,2000}\]|[^;\n]{0,2000}))", self.masked):
            assigned.setdefault(match[1], []).append(match.span(2))
        for pattern in _OTHER_BINDINGS:
            for match in re.finditer(pattern, self.masked[:MAX_FILE]):
                insort(assigned.setdefault(match["name"], []), match.span("value"))
        return assigned

    def _pieces(self, span: Span, depth: int = 0) -> Iterator[str]:
        """Yield the strings that an expression is made of."""
        variable = r"""(?:environ|getenv|ENV)(?:\.get)?[\[(]["'](\w+)["']|env\.(\w+)"""
        token = re.compile(rf"{LITERAL}|{_HOME}|{variable}|import\.meta|(?<![\w.])[A-Za-z_]\w*+(?![(.\"'=])")
        for match in token.finditer(self.code, *span):
            text = match[0]
            if text[0] in "'\"`":
                filled = text[0] == "`" or self.code[match.start() - 1 : match.start()] == "f"
                yield self._filled(match.span(), depth) if filled else text.strip(text[0])
            elif text == "import.meta":
                yield UNKNOWN
            elif not text.isidentifier():
                yield self.scope.get(match[1] or match[2] or "HOME") or UNKNOWN
            elif depth < 3 and (value := self.resolved(match.span())) != match.span():
                yield from islice(self._pieces(value, depth + 1), 8)
            else:
                yield UNKNOWN

    def _filled(self, span: Span, depth: int) -> str:
        """Fill in an f-string or a template literal, as far as its variables were assigned plain text."""
        start, end = span[0] + 1, span[1] - 1

        def value(slot: re.Match[str]) -> str:
            assigned = self._last_value(slot[1].strip(), span)
            if depth >= 3 or not assigned or not re.fullmatch(_PLAIN_TEXT, self.code[slice(*assigned)]):
                return UNKNOWN
            return "".join(self._pieces(assigned, depth + 1))[:MAX_SPAN]

        return re.sub(r"\$?\{([^{}]*)\}", value, self.code[start:end], count=20)

    def text(self, span: Span) -> str:
        """Return the string that the expression at *span* would give."""
        return unescape("".join(islice(self._pieces(span), 20))) or UNKNOWN

    def path(self, span: Span) -> str:
        """Return the path that the expression at *span* would give, taking its pieces to be joined as folders."""
        pieces = [piece for piece in islice(self._pieces(span), 20) if piece not in ("os", "path", "pathlib", "fs")]
        path = "/".join(pieces) or UNKNOWN
        return self.scope.get("HOME") + path[1:] if path.startswith("~") else path
